// Cuts the closure into constants and parameters.
//
// What is left, such as an array that is indexed at run time, is read from the closure itself. That
// is always right, since the closure holds the specialised values too.
#include "jit/common/exact_folding.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/parameters.hpp"
#include "jit/passes.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

/// More would be held in registers that a kernel does not have, and each costs a call to set.
constexpr std::size_t max_parameters = 64;

/// What launch values, local memory and alignment may add to the arguments later.
constexpr std::uint32_t reserved_parameter_bytes = 160;

bool only_reads(const llvm::Use& pointer) {
  const llvm::User* user = pointer.getUser();
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user)) {
    return &pointer == &copy->getRawSourceUse();
  }
  if (llvm::isa<llvm::PtrToIntInst>(user)) { // Fine for the distance between two iterators.
    return llvm::all_of(user->users(), [](const llvm::User* next) {
      return llvm::Operator::getOpcode(next) == llvm::Instruction::Sub;
    });
  }
  return llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
}

/// Whether the kernel only ever reads through `closure`. A `mutable` member can be written.
bool is_only_read(llvm::Value& closure) {
  llvm::SmallVector<llvm::Value*> pending{&closure};
  llvm::SmallPtrSet<llvm::Value*, 16> seen;
  while (!pending.empty()) {
    for (llvm::Use& use : pending.pop_back_val()->uses()) {
      llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        if (seen.insert(user).second) {
          pending.push_back(user);
        }
      } else if (!only_reads(use)) {
        return false;
      }
    }
  }
  return true;
}

void give_each_work_item_a_copy(compilation& work, llvm::Argument& closure) {
  const llvm::Align alignment(work.job.closure_alignment);
  llvm::IRBuilder<> builder(&work.kernel().getEntryBlock().front());
  llvm::AllocaInst* copy =
      builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), work.job.closure_size));
  copy->setAlignment(alignment);
  closure.replaceAllUsesWith(copy);
  builder.SetInsertPoint(kernel_start(work));
  builder.CreateMemCpy(copy, alignment, &closure, alignment, work.job.closure_size);
}

llvm::Constant* constant_at(compilation& work, const std::vector<program::known_bytes>& known,
                            std::uint64_t offset, llvm::Type* type) {
  const llvm::DataLayout& layout = work.module->getDataLayout();
  const std::uint64_t size = layout.getTypeStoreSize(type);
  for (const program::known_bytes& range : known) {
    if (range.offset <= offset && offset + size <= range.offset + range.bytes.size()) {
      const llvm::StringRef bytes =
          llvm::StringRef(range.bytes).substr(offset - range.offset, size);
      return llvm::ConstantFoldLoadFromConst(
          llvm::ConstantDataArray::getString(work.context, bytes, false), type, layout);
    }
  }
  return nullptr;
}

bool is_parameter_type(const llvm::Type* type) {
  return type->isPointerTy() || type->isFloatTy() || type->isDoubleTy() || type->isIntegerTy(8) ||
         type->isIntegerTy(16) || type->isIntegerTy(32) || type->isIntegerTy(64);
}

/// Null if the value has to be loaded after all.
llvm::Value* closure_value(compilation& work, llvm::IRBuilder<>& builder, std::uint64_t offset,
                           llvm::Type* type) {
  if (llvm::Constant* constant = constant_at(work, work.job.known, offset, type)) {
    return constant;
  }
  if (work.artifact.parameters.size() >= max_parameters) {
    return nullptr;
  }
  if (is_parameter_type(type)) {
    return parameter_for(work, program::parameter_source::closure, offset, type);
  }
  const unsigned bits = type->getScalarSizeInBits();
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type); vector && bits % 8 == 0) {
    llvm::Value* whole = llvm::PoisonValue::get(type);
    for (unsigned index = 0; index < vector->getNumElements() && whole != nullptr; ++index) {
      llvm::Value* element =
          closure_value(work, builder, offset + index * bits / 8, vector->getElementType());
      whole = element != nullptr ? builder.CreateInsertElement(whole, element, index) : nullptr;
    }
    return whole;
  }
  if (type->isHalfTy()) {
    return builder.CreateBitCast(closure_value(work, builder, offset, builder.getInt16Ty()), type);
  }
  return nullptr;
}

bool replace_fixed_loads(compilation& work) {
  bool changed = false;
  const llvm::DataLayout& layout = work.module->getDataLayout();
  for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(work.kernel())) {
    llvm::APInt offset(64, 0);
    const llvm::Value* base =
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (base != closure_argument(work) || offset.uge(work.job.closure_size) ||
        offset.getZExtValue() + layout.getTypeStoreSize(load->getType()) > work.job.closure_size) {
      continue;
    }
    llvm::IRBuilder<> builder(load);
    if (llvm::Value* value = closure_value(work, builder, offset.getZExtValue(), load->getType())) {
      auto* known = llvm::dyn_cast<llvm::Constant>(value);
      known != nullptr ? replace_with_known(*load, known) : replace_call(load, value);
      changed = true;
    }
  }
  return changed;
}

} // namespace

bool read_specialization_constants(compilation& work) {
  if (llvm::none_of(work.module->globals(),
                    std::mem_fn(&llvm::GlobalVariable::isExternallyInitialized))) {
    return false;
  }
  bool changed = false;
  const llvm::DataLayout& layout = work.module->getDataLayout();
  for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(work.kernel())) {
    llvm::APInt offset(64, 0);
    auto* table = llvm::dyn_cast<llvm::GlobalVariable>(
        load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (table == nullptr || !table->isExternallyInitialized()) {
      continue;
    }
    if (llvm::Constant* value = llvm::ConstantFoldLoadFromConst(table->getInitializer(),
                                                                load->getType(), offset, layout)) {
      replace_with_known(*load, value);
      changed = true;
    }
  }
  return changed;
}

llvm::Error open_closure(compilation& work) {
  llvm::Argument& closure = *closure_argument(work);
  if (!is_only_read(closure)) {
    give_each_work_item_a_copy(work, closure);
  }
  llvm::AttrBuilder facts(work.context);
  facts.addAttribute(llvm::Attribute::NoAlias)
      .addAttribute(llvm::Attribute::ReadOnly)
      .addAlignmentAttr(work.job.closure_alignment)
      .addDereferenceableAttr(work.job.closure_size);
  closure.addAttrs(facts);
  replace_fixed_loads(work);
  return llvm::Error::success();
}

llvm::Error reopen_closure(compilation& work) {
  // Each round can unroll one more loop whose count was in a specialised array.
  constexpr int max_rounds = 4;
  for (int round = 0; round < max_rounds; ++round) {
    const bool read_constants = read_specialization_constants(work);
    const bool changed = replace_fixed_loads(work) || read_constants;
    const bool holds_values = has_held_values(*work.module);
    if (!changed && !holds_values) {
      break;
    }
    if (llvm::Error error = holds_values ? fold_exactly(work) : simplify(work)) {
      return error;
    }
  }
  for (llvm::GlobalVariable& global : work.module->globals()) {
    global.setExternallyInitialized(false);
  }
  return llvm::Error::success();
}

llvm::Error fold_observed(compilation& work) {
  if (work.job.observed.empty()) {
    return llvm::Error::success();
  }
  return fold_exactly(work, [&] {
    for (const auto [index, parameter] : llvm::enumerate(work.artifact.parameters)) {
      llvm::Argument* argument = work.kernel().getArg(index);
      if (parameter.source != program::parameter_source::closure) {
        continue;
      }
      if (llvm::Constant* value =
              constant_at(work, work.job.observed, parameter.offset, argument->getType())) {
        argument->replaceAllUsesWith(value);
      }
    }
  });
}

llvm::Error finish_signature(compilation& work) {
  if (llvm::Error error = run_passes(work, "function(dce),globaldce")) {
    return error;
  }
  drop_unused_parameters(work);
  program::artifact& artifact = work.artifact;
  artifact.uses_local_memory = !calls_to(work, "__kiln_device_local_memory").empty();
  const std::uint64_t bytes = artifact.parameters.size() * sizeof(std::uint64_t) +
                              artifact.closure_size + reserved_parameter_bytes;
  if (artifact.closure != program::closure_passing::none &&
      hooks_for(work.job.target).takes_closure_by_value &&
      bytes <= work.job.target.max_parameter_bytes &&
      work.job.closure_alignment <= alignof(std::uint64_t)) {
    artifact.closure = program::closure_passing::by_value;
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
