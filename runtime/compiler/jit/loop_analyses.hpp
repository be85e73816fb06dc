// LLVM's analyses of a function's loops, for a stage that needs no pass manager.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace kiln::jit {

struct loop_analyses {
  explicit loop_analyses(llvm::Function& function)
      : dominators(function), loops(dominators), library(known_functions), assumptions(function),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  const llvm::TargetLibraryInfoImpl known_functions;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
};

} // namespace kiln::jit
