// Rewrites loops that can be entered in more than one place, which drivers handle badly.
#include "jit/passes.hpp"
#include "jit/targets/opencl/opencl.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace kiln::jit {

llvm::Error make_reducible(compilation& work) {
  const llvm::LoopInfo loops{llvm::DominatorTree(work.kernel())};
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&work.kernel());
  if (!llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) {
    return llvm::Error::success();
  }
  return run_kernel_passes(work, "lower-switch,fix-irreducible");
}

} // namespace kiln::jit
