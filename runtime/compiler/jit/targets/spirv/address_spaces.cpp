// Moves a kernel from the host's one address space to SPIR-V's.
#include "jit/passes.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace kiln::jit {
namespace {

constexpr unsigned private_space = 0;
constexpr unsigned generic_space = 4;

class generic_pointers final : public llvm::ValueMapTypeRemapper {
public:
  llvm::Type* remapType(llvm::Type* type) override {
    llvm::LLVMContext& context = type->getContext();
    if (type->isPointerTy() && type->getPointerAddressSpace() == private_space) {
      return llvm::PointerType::get(context, generic_space);
    }
    if (type->isArrayTy()) {
      return llvm::ArrayType::get(remapType(type->getArrayElementType()),
                                  type->getArrayNumElements());
    }
    auto* record = llvm::dyn_cast<llvm::StructType>(type);
    if (record == nullptr) {
      return type;
    }
    llvm::SmallVector<llvm::Type*> members;
    for (llvm::Type* member : record->elements()) {
      members.push_back(remapType(member));
    }
    return llvm::equal(members, record->elements())
               ? type
               : llvm::StructType::get(context, members, record->isPacked());
  }
};

bool is_spirv_scalar(const llvm::Type* type) {
  return type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(8) || type->isIntegerTy(16) ||
         type->isIntegerTy(32) || type->isIntegerTy(64);
}

llvm::ArrayType* bytes_for(const llvm::DataLayout& layout, llvm::Type* type) {
  return llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()),
                              std::max<std::uint64_t>(layout.getTypeAllocSize(type), 1));
}

/// A C++ class's type may hold what SPIR-V or the device lacks, even where the kernel never touches
/// that member: a double, an odd integer, an empty array. Offsets and sizes are all that is needed.
void forget_class_types(compilation& work) {
  const llvm::DataLayout& layout = work.module->getDataLayout();
  for (llvm::Instruction* instruction : all_of_kind(work.kernel())) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
      local->setAllocatedType(bytes_for(layout, local->getAllocatedType()));
    }
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction);
    if (address != nullptr && !is_spirv_scalar(address->getSourceElementType())) {
      llvm::IRBuilder<> builder(address);
      llvm::Value* offset = llvm::emitGEPOffset(&builder, layout, address);
      replace_call(address, builder.CreatePtrAdd(address->getPointerOperand(), offset, "",
                                                 address->getNoWrapFlags()));
    }
  }
}

/// One of SPIR-V's instructions lists at most 65,532 elements, so a longer table has rows of words.
llvm::Constant* as_table(llvm::LLVMContext& context, std::vector<std::uint8_t> bytes) {
  constexpr std::size_t row_words = 4096;
  constexpr std::size_t row_bytes = row_words * sizeof(std::uint64_t);
  if (bytes.size() <= row_bytes) {
    return llvm::ConstantDataArray::get(context, bytes);
  }
  bytes.resize(llvm::alignTo(bytes.size(), row_bytes));
  std::vector<llvm::Constant*> rows;
  for (llvm::StringRef rest = llvm::toStringRef(bytes); !rest.empty();
       rest = rest.drop_front(row_bytes)) {
    rows.push_back(llvm::ConstantDataArray::getRaw(rest.take_front(row_bytes), row_words,
                                                   llvm::Type::getInt64Ty(context)));
  }
  return llvm::ConstantArray::get(llvm::ArrayType::get(rows.front()->getType(), rows.size()), rows);
}

/// As bytes, unless it holds addresses.
llvm::Constant* plain_initializer(compilation& work, llvm::GlobalVariable& table) {
  const llvm::DataLayout& layout = work.module->getDataLayout();
  llvm::Constant* value = table.getInitializer();
  if (value->needsRelocation()) {
    return value;
  }
  llvm::ArrayType* type = bytes_for(layout, table.getValueType());
  std::vector<std::uint8_t> bytes;
  for (std::uint64_t offset = 0; offset < type->getNumElements(); ++offset) {
    const auto* byte = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
        value, type->getElementType(), llvm::APInt(64, offset), layout));
    bytes.push_back(byte != nullptr ? byte->getZExtValue() : 0);
  }
  return as_table(work.context, std::move(bytes));
}

void move_tables(compilation& work, generic_pointers& types, llvm::ValueToValueMapTy& moved) {
  llvm::SmallVector<llvm::GlobalVariable*> tables;
  for (llvm::GlobalVariable& global : work.module->globals()) {
    if (global.getAddressSpace() == private_space) {
      tables.push_back(&global);
    }
  }
  llvm::SmallVector<std::pair<llvm::GlobalVariable*, llvm::Constant*>> initializers;
  for (llvm::GlobalVariable* table : tables) {
    llvm::Constant* value = plain_initializer(work, *table);
    auto* global = new llvm::GlobalVariable(
        *work.module, types.remapType(value->getType()), true, llvm::GlobalValue::InternalLinkage,
        nullptr, "kiln_table", nullptr, llvm::GlobalValue::NotThreadLocal, global_space);
    global->setAlignment(work.module->getDataLayout().getPreferredAlign(table));
    moved[table] = llvm::ConstantExpr::getAddrSpaceCast(global, types.remapType(table->getType()));
    initializers.emplace_back(global, value);
  }
  for (const auto& [global, value] : initializers) {
    global->setInitializer(llvm::MapValue(value, moved, llvm::RF_NoModuleLevelChanges, &types));
  }
}

/// `pointer` stays private, and its users get a generic pointer to the same place.
void cast_at(llvm::Value& pointer, llvm::Instruction* place) {
  llvm::LLVMContext& context = pointer.getContext();
  const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(pointer.uses()));
  pointer.mutateType(llvm::PointerType::get(context, private_space));
  auto* cast = new llvm::AddrSpaceCastInst(&pointer, llvm::PointerType::get(context, generic_space),
                                           "", place);
  for (llvm::Use* use : uses) {
    use->set(cast);
  }
}

} // namespace

llvm::Error assign_address_spaces(compilation& work) {
  llvm::SmallVector<llvm::Constant*> globals(llvm::make_pointer_range(work.module->globals()));
  llvm::convertUsersOfConstantsToInstructions(globals);
  forget_class_types(work);

  generic_pointers types;
  llvm::ValueToValueMapTy moved;
  move_tables(work, types, moved);
  llvm::Function& kernel = work.kernel();
  const llvm::SmallVector<llvm::MemCpyInst*> copies = all_of_kind<llvm::MemCpyInst>(kernel);
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    llvm::RemapInstruction(&instruction, moved,
                           llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals, &types);
  }
  for (llvm::AllocaInst* local : all_of_kind<llvm::AllocaInst>(kernel)) {
    cast_at(*local, local->getNextNode());
  }
  for (llvm::Argument& argument : kernel.args()) {
    if (argument.hasByValAttr()) {
      cast_at(argument, kernel_start(work));
    }
  }
  for (llvm::MemCpyInst* copy : copies) {
    copy->setCalledFunction(llvm::Intrinsic::getDeclaration(
        work.module.get(), llvm::Intrinsic::memcpy,
        {copy->getRawDest()->getType(), copy->getRawSource()->getType(),
         copy->getLength()->getType()}));
  }
  moved.clear();
  if (llvm::Error error = infer_address_spaces(work, generic_space)) {
    return error;
  }
  return run_passes(work, "function(dce),globaldce");
}

} // namespace kiln::jit
