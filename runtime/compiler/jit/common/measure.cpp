// Tells the runtime how much memory and time one work-item can take.
#include "jit/common/stages.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

/// What a call or a division counts as: about a scalar `exp`.
constexpr std::uint64_t slow_steps = 40;

/// UINT64_MAX if that depends on the operands.
std::uint64_t steps_of(const llvm::Instruction& step) {
  if (const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&step)) {
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(bulk->getLength());
    return bytes != nullptr ? bytes->getLimitedValue(UINT32_MAX) : UINT64_MAX;
  }
  const bool is_slow = llvm::isa<llvm::CallInst>(step) || step.isIntDivRem() || step.isAtomic() ||
                       step.getOpcode() == llvm::Instruction::FDiv;
  return step.isDebugOrPseudoInst() ? 0 : is_slow ? slow_steps : 1;
}

bool has_cycle(llvm::Function& kernel) {
  for (auto component = llvm::scc_begin(&kernel); !component.isAtEnd(); ++component) {
    if (component.hasCycle()) {
      return true;
    }
  }
  return false;
}

} // namespace

llvm::Error measure(compilation& work) {
  std::uint64_t steps = has_cycle(work.kernel()) ? UINT64_MAX : 0;
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& step : llvm::instructions(work.kernel())) {
    steps = llvm::SaturatingAdd(steps, steps_of(step));
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&step)) {
      const auto size = variable->getAllocationSize(work.module->getDataLayout());
      bytes =
          llvm::SaturatingAdd(bytes, llvm::alignTo(size->getFixedValue(), variable->getAlign()));
    }
  }
  work.artifact.item_steps = steps;
  work.artifact.private_bytes = bytes;
  return llvm::Error::success();
}

} // namespace kiln::jit
