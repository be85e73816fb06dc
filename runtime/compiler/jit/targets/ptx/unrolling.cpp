// Has loops unrolled until enough of their loads are in flight at once.
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

namespace kiln::jit {
namespace {

// About what ptxas makes of a loop whose count it does not know.
constexpr unsigned wanted_loads = 32;
constexpr unsigned most_instructions = 512;
/// LLVM unrolls so far by itself, and a shorter loop whole.
constexpr unsigned llvms_copies = 4;
constexpr unsigned llvms_instructions = 300;

/// Zero to leave the loop to LLVM.
unsigned copies_for(const llvm::Loop& loop, unsigned trips) {
  unsigned size = 0;
  unsigned loads = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& step : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
      if (call != nullptr && (call->isConvergent() || !call->getCalledFunction() ||
                              !call->getCalledFunction()->isIntrinsic())) {
        return 0;
      }
      loads += load != nullptr && load->getPointerAddressSpace() == global_space ? 1 : 0;
      ++size;
    }
  }
  if (loads == 0 || std::uint64_t{size} * trips <= llvms_instructions) {
    return 0;
  }
  const unsigned copies =
      std::bit_floor(std::min({wanted_loads / loads, most_instructions / size, trips}));
  return copies > llvms_copies ? copies : 0;
}

} // namespace

// ptxas does not unroll these: LLVM's back end counts them with an offset that it already has.
llvm::Error unroll_counted_loops(compilation& work) {
  llvm::DominatorTree dominators(work.kernel());
  llvm::LoopInfo loops(dominators);
  const llvm::TargetLibraryInfoImpl known_functions;
  llvm::TargetLibraryInfo library(known_functions);
  llvm::AssumptionCache assumptions(work.kernel());
  llvm::ScalarEvolution evolution(work.kernel(), library, assumptions, dominators, loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (loop->isInnermost() && llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified) {
      if (const unsigned copies = copies_for(*loop, evolution.getSmallConstantTripCount(loop))) {
        llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", copies);
      }
    }
  }
  return llvm::Error::success();
}

// LLVM ends a loop with "leave if equal", and ptxas unrolls only one that ends as nvcc's do, with
// "repeat if not equal".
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
