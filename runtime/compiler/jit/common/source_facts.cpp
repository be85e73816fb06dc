// Limits what the source promises the optimiser to what still holds when it is a kernel.
//
// Clang compiles a kernel as the code of one thread. To LLVM, `__restrict__` then says that a
// barrier leaves the pointer's memory alone, and `pure` says so of a function that waits at one.
// What `__restrict__` says of two ordinary accesses stays true, and is kept.
#include "jit/common/source_facts.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace kiln::jit {
namespace {

using llvm::Attribute;

bool is_collective(const llvm::Value& callee) {
  const llvm::StringRef name = callee.getName();
  return name == "__kiln_device_barrier" || name == "__kiln_device_enter_items" ||
         name == "__kiln_device_leave_items" ||
         (name.starts_with("__kiln_device_sub_group_") && !name.ends_with("_size"));
}

/// Whether other work-items, or the host, may change memory while the function runs.
bool may_synchronize(const llvm::Function* callee) {
  return callee == nullptr || !callee->isDeclaration() || is_collective(*callee);
}

llvm::AttributeList without_promises(llvm::LLVMContext& context, llvm::AttributeList attributes) {
  llvm::AttributeMask promises;
  for (const auto kind : {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable}) {
    promises.addAttribute(kind);
  }
  return attributes.removeFnAttributes(context, promises);
}

/// A broadcast's value need be set only in the work-item that it is taken from.
void allow_undefined_arguments(auto& function_or_call) {
  for (unsigned index = 0; index < function_or_call.arg_size(); ++index) {
    function_or_call.removeParamAttr(index, Attribute::NoUndef);
  }
}

void forget_scopes(llvm::Instruction& instruction) {
  instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
  instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
}

void confine(llvm::CallInst& call) {
  if (may_synchronize(call.getCalledFunction())) {
    forget_scopes(call);
    call.setAttributes(without_promises(call.getContext(), call.getAttributes()));
  }
  if (is_collective(*call.getCalledOperand())) {
    allow_undefined_arguments(call);
    call.removeRetAttr(Attribute::NoUndef);
  }
}

/// Clang fills the fourth lane of a vector of three with poison. A copy that moves eight bytes at a
/// time would spread it to the third.
void define_spare_lanes(llvm::ShuffleVectorInst& shuffle) {
  llvm::SmallVector<int> picks(shuffle.getShuffleMask());
  std::ranges::replace(picks, llvm::PoisonMaskElem, 0);
  shuffle.setShuffleMask(picks);
}

} // namespace

void describe_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (may_synchronize(&function)) {
      function.setAttributes(without_promises(module.getContext(), function.getAttributes()));
    }
    if (is_collective(function)) {
      // No pass may make it depend on a condition that it did not depend on before.
      function.setConvergent();
      function.setWillReturn();
      allow_undefined_arguments(function);
      function.removeRetAttr(Attribute::NoUndef);
    }
  }
}

void confine_source_facts(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.isAtomic() || instruction.isVolatile()) {
      forget_scopes(instruction);
    }
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      confine(*call);
    } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      // LLVM's alias analysis never looks at the order for failure, which may be the stronger.
      swap->setSuccessOrdering(swap->getMergedOrdering());
    } else if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
      define_spare_lanes(*shuffle);
    }
  }
}

} // namespace kiln::jit
