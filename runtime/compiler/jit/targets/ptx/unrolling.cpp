// Has loops unrolled until enough of their loads are in flight, and their arrays are in registers.
#include "jit/loop_analyses.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <bit>

namespace kiln::jit {
namespace {

// About what nvcc and ptxas make of a loop between them.
constexpr unsigned wanted_loads = 32;
constexpr unsigned most_instructions = 512;
constexpr unsigned most_without_loads = 256;
constexpr unsigned copies_of_uncounted = 4;
/// A count, a comparison and a branch, which the copies share. A taken branch costs 20 cycles.
constexpr unsigned latch_size = 3;
/// LLVM unrolls a loop whole up to the first size, and in part up to the second.
constexpr unsigned llvms_whole_size = 300;
constexpr unsigned llvms_partial_size = 75;

/// A private array can live in registers once each loop over it is unrolled whole.
constexpr std::uint64_t most_bytes_in_registers = 512;
constexpr std::uint64_t most_for_registers = 4000;
/// What all of a kernel's loops may grow by. The driver compiles about so many in a second.
constexpr std::uint64_t most_added = 16000;

/// Under two, to leave the loop to LLVM.
unsigned copies_for(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  unsigned size = 0;
  unsigned loads = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& step : *block) {
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
      if (call != nullptr && (call->isConvergent() || !llvm::isa<llvm::IntrinsicInst>(call))) {
        return 0;
      }
      loads += load != nullptr && load->getPointerAddressSpace() == global_space ? 1 : 0;
      size += llvm::isa<llvm::PHINode, llvm::GetElementPtrInst>(step) ? 0 : 1;
    }
  }
  const unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (trips == 0) {
    // ptxas goes on with one that LLVM unrolls, but not with one that LLVM was told to unroll.
    const unsigned unrolled = size * copies_of_uncounted;
    return loads != 0 && unrolled > llvms_partial_size && unrolled <= most_without_loads &&
                   loop.getExitingBlock() != nullptr &&
                   evolution.hasLoopInvariantBackedgeTakenCount(&loop)
               ? copies_of_uncounted
               : 0;
  }
  const unsigned most = loads != 0
                            ? std::min(wanted_loads / loads, most_instructions / size)
                            : most_without_loads / (std::max(size, latch_size + 1) - latch_size);
  const unsigned copies = std::bit_floor(std::min(most, trips));
  return std::uint64_t{size} * trips > llvms_whole_size && copies * size > llvms_partial_size
             ? copies
             : 0;
}

/// Whether the loop picks elements of a private array by its counter.
bool steps_through_private_memory(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto is_counter = [&](const llvm::SCEV* part) {
    const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(part);
    return counter != nullptr && counter->getLoop() == &loop;
  };
  // An index may be worked out from the counter, or looked up in a constant table by it.
  const auto follows_counter = [&](auto& self, llvm::Value* value, unsigned depth) -> bool {
    const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    if (step == nullptr || !loop.contains(step) || depth == 0) {
      return false;
    }
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(step);
    if (load != nullptr && !llvm::isa<llvm::GlobalVariable, llvm::AllocaInst>(
                               llvm::getUnderlyingObject(load->getPointerOperand()))) {
      return false;
    }
    return llvm::isa<llvm::PHINode>(step)
               ? evolution.isSCEVable(value->getType()) &&
                     llvm::SCEVExprContains(evolution.getSCEV(value), is_counter)
               : llvm::any_of(step->operands(),
                              [&](llvm::Value* operand) { return self(self, operand, depth - 1); });
  };
  constexpr unsigned longest_index = 6;
  return llvm::any_of(loop.blocks(), [&](llvm::BasicBlock* block) {
    return llvm::any_of(*block, [&](llvm::Instruction& step) {
      auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&step);
      const auto* array = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(&step));
      return element != nullptr && array != nullptr &&
             array->getAllocationSize(step.getDataLayout()) <= most_bytes_in_registers &&
             follows_counter(follows_counter, element, longest_index);
    });
  });
}

/// Returns the instructions that it adds.
std::uint64_t unroll(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  std::uint64_t inside = 0;
  for (llvm::Loop* inner : loop) {
    inside += unroll(*inner, evolution);
  }
  if (llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified) {
    return inside;
  }
  std::uint64_t size = inside;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    size += block->size();
  }
  const unsigned trips = evolution.getSmallConstantTripCount(&loop);
  if (trips != 0 && size * trips <= most_for_registers &&
      steps_through_private_memory(loop, evolution)) {
    llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
    return inside + size * (trips - 1);
  }
  const unsigned copies = loop.isInnermost() ? copies_for(loop, evolution) : 0;
  if (copies < 2) {
    return inside;
  }
  llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", copies);
  return size * (copies - 1);
}

} // namespace

// LLVM unrolls less than nvcc, and ptxas does not unroll a loop whose count is a constant.
llvm::Error unroll_small_loops(compilation& work) {
  loop_analyses found(work.kernel());
  std::uint64_t added = 0;
  for (llvm::Loop* loop : found.loops) {
    added += added < most_added ? unroll(*loop, found.evolution) : 0;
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
