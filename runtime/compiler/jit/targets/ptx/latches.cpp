// Gives loops the form in which the driver's compiler unrolls them.
//
// LLVM ends a counted loop with "leave if equal". ptxas then leaves it as it is, and has only a few
// loads in flight. It unrolls one that ends with "repeat if not equal", as nvcc's do.
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit {

llvm::Error turn_latches(compilation& work) {
  const llvm::DominatorTree dominators(work.kernel());
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->getLatchCmpInst() == nullptr) {
      continue;
    }
    auto* branch = llvm::cast<llvm::BranchInst>(loop->getLoopLatch()->getTerminator());
    if (branch->getSuccessor(0) != loop->getHeader()) {
      llvm::IRBuilder<> builder(branch);
      llvm::InvertBranch(branch, builder);
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
