// Keeps PoCL from reading memory again after a barrier, in place of keeping what it read before.
//
// PoCL 7.1 recomputes a value that crosses a barrier if that takes only a few instructions with no
// side effect, and counts loads among those. `x = a[i - 1]; barrier; a[i] += x` then sees the new
// a[i - 1]. It leaves volatile loads alone.
#include "jit/kernel_ir.hpp"
#include "jit/spirv/spirv.hpp"

namespace kiln::jit {
namespace {

bool is_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "_Z7barrierj";
}

} // namespace

llvm::Error pin_loads_at_barriers(compilation& work) {
  if (!work.job.target.is_cpu || llvm::none_of(llvm::instructions(work.kernel()), is_barrier)) {
    return llvm::Error::success();
  }
  // PoCL adds barriers of its own at branches and loops, so a block's end counts as one.
  llvm::DenseMap<const llvm::Instruction*, unsigned> stretch_of;
  unsigned stretch = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    stretch_of[&instruction] = stretch;
    stretch += is_barrier(instruction) || instruction.isTerminator() ? 1 : 0;
  }
  const auto leaves_stretch = [&](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    if (phi != nullptr && phi->hasConstantValue() == nullptr) {
      user = phi->getIncomingBlock(use)->getTerminator();
    }
    return stretch_of[user] != stretch_of[llvm::cast<llvm::Instruction>(use.get())];
  };

  llvm::SmallVector<llvm::Value*> pending;
  for (llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    if (llvm::any_of(instruction.uses(), leaves_stretch)) {
      pending.push_back(&instruction);
    }
  }
  llvm::SmallPtrSet<const llvm::Value*, 32> seen;
  while (!pending.empty()) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(pending.pop_back_val());
    if (source == nullptr || llvm::isa<llvm::PHINode>(source) || !seen.insert(source).second) {
      continue;
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(source)) {
      load->setVolatile(true);
    } else {
      llvm::append_range(pending, source->operand_values());
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
