// Finds what would go wrong once functions are numbers, and leaves a call that validation refuses.
#include "jit/kernel_ir.hpp"
#include "jit/language/calls.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace kiln::jit {
namespace {

using llvm::Value;

/// Unlike an error, the call goes away with a branch that specialisation removes.
void refuse(llvm::Instruction& instruction, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&instruction);
  instruction.replaceAllUsesWith(builder.CreateCall(
      instruction.getModule()->getOrInsertFunction(name, instruction.getType())));
  instruction.eraseFromParent();
}

llvm::SmallVector<const Value*> objects_of(const Value* pointer) {
  llvm::SmallVector<const Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects;
}

bool may_be_vtable(const Value* object) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(object)) {
    const llvm::MDNode* type = load->getMetadata(llvm::LLVMContext::MD_tbaa);
    return type == nullptr || type->isTBAAVtableAccess();
  }
  return object->getName().starts_with("_ZTV");
}

/// Follows a value back through choices, casts, constant tables and the kernel's own stores.
class number_search {
public:
  number_search(llvm::Function& kernel, const llvm::SmallPtrSetImpl<const Value*>& numbers)
      : layout_(kernel.getParent()->getDataLayout()), numbers_(numbers) {
    for (const llvm::StoreInst* store : all_of_kind<llvm::StoreInst>(kernel)) {
      add_content(store->getPointerOperand(), store->getValueOperand());
    }
    for (const llvm::MemTransferInst* copy : all_of_kind<llvm::MemTransferInst>(kernel)) {
      add_content(copy->getRawDest(), copy);
    }
  }

  bool may_be_number(const Value* value) {
    pending_ = {value};
    llvm::SmallPtrSet<const Value*, 16> seen;
    while (!pending_.empty()) {
      const Value* next = pending_.pop_back_val();
      if (numbers_.contains(next)) {
        return true;
      }
      if (seen.insert(next).second) {
        follow(next);
      }
    }
    return false;
  }

private:
  void add_content(const Value* place, const Value* content) {
    for (const Value* object : objects_of(place)) {
      contents_[object].push_back(content);
    }
  }

  void follow(const Value* value) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
      if (layout_.getTypeStoreSize(load->getType()) >= 8) {
        follow_memory(load->getPointerOperand(), load->getType());
      }
    } else if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(value)) {
      follow_memory(copy->getRawSource(), nullptr);
    } else if (llvm::isa<llvm::SelectInst, llvm::PHINode, llvm::CastInst, llvm::FreezeInst,
                         llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ConstantExpr,
                         llvm::ConstantAggregate>(value)) {
      llvm::append_range(pending_, llvm::cast<llvm::User>(value)->operand_values());
    } else if (const auto* array = llvm::dyn_cast<llvm::ConstantDataSequential>(value)) {
      for (unsigned index = 0; index < array->getNumElements(); ++index) {
        pending_.push_back(array->getElementAsConstant(index));
      }
    }
  }

  /// With a `type`, only the fields of a table that `place` can reach are followed.
  void follow_memory(const Value* place, llvm::Type* type) {
    llvm::APInt offset(64, 0);
    llvm::MapVector<Value*, llvm::APInt> scales;
    const Value* base = place;
    while (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(base)) {
      if (!step->collectOffset(layout_, 64, scales, offset)) {
        break;
      }
      base = step->getPointerOperand();
    }
    for (const Value* object : objects_of(place)) {
      const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(object);
      if (table == nullptr || !table->hasInitializer()) {
        llvm::append_range(pending_, contents_.lookup(object));
      } else if (type == nullptr || base != table) {
        pending_.push_back(table->getInitializer());
      } else {
        std::int64_t stride = 0;
        for (const auto& [index, scale] : scales) {
          stride = std::gcd(stride, scale.getSExtValue());
        }
        follow_fields(*table, type, offset.getSExtValue(), stride);
      }
    }
  }

  void follow_fields(const llvm::GlobalVariable& table, llvm::Type* type, std::int64_t offset,
                     std::int64_t stride) {
    auto* contents = llvm::cast<llvm::Constant>(table.getOperand(0));
    const auto size = static_cast<std::int64_t>(layout_.getTypeAllocSize(contents->getType()));
    stride = stride != 0 ? stride : size + 1;
    for (std::int64_t at = (offset % stride + stride) % stride; at < size; at += stride) {
      const llvm::Constant* field =
          llvm::ConstantFoldLoadFromConst(contents, type, llvm::APInt(64, at), layout_);
      pending_.push_back(field != nullptr ? field : contents);
    }
  }

  const llvm::DataLayout& layout_;
  const llvm::SmallPtrSetImpl<const Value*>& numbers_;
  llvm::DenseMap<const Value*, llvm::SmallVector<const Value*>> contents_;
  llvm::SmallVector<const Value*> pending_;
};

} // namespace

void refuse_typeid(llvm::Module& module) {
  constexpr std::int64_t type_slot = -8; // From where objects point into their table.
  for (llvm::Function& function : module) {
    for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(function)) {
      if (load->getType() != llvm::PointerType::getUnqual(module.getContext())) {
        continue;
      }
      const auto* slot = llvm::dyn_cast<llvm::GEPOperator>(load->getPointerOperand());
      llvm::APInt offset(64, 0);
      if (slot != nullptr && slot->accumulateConstantOffset(module.getDataLayout(), offset) &&
          offset.getSExtValue() == type_slot && llvm::any_of(objects_of(slot), may_be_vtable)) {
        refuse(*load, "kiln.typeid");
      }
    }
  }
}

void refuse_comparisons(llvm::Function& kernel,
                        const llvm::SmallPtrSetImpl<const llvm::Value*>& numbers) {
  number_search search(kernel, numbers);
  const auto is_unsafe = [&](const Value* own, const Value* other) {
    return !llvm::isa<llvm::Constant>(other) && search.may_be_number(own);
  };
  llvm::SmallVector<llvm::ICmpInst*> unsafe;
  for (llvm::ICmpInst* test : all_of_kind<llvm::ICmpInst>(kernel)) {
    const Value* left = test->getOperand(0);
    const Value* right = test->getOperand(1);
    if (test->isEquality() && test->getType()->isIntegerTy() &&
        (is_unsafe(left, right) || is_unsafe(right, left))) {
      unsafe.push_back(test);
    }
  }
  for (llvm::ICmpInst* test : unsafe) {
    refuse(*test, "kiln.compare_functions");
  }
}

} // namespace kiln::jit
