// Tells the runtime how much memory and time one work-item can take, and what it can reach.
#include "jit/common/accesses.hpp"
#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/loop_analyses.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

/// What a call or a division counts as: about a scalar `exp`.
constexpr std::uint64_t slow_steps = 40;
/// A kernel with more is taken to be long, so that counting its rounds never slows its build.
constexpr std::size_t most_counted_loops = 8;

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

/// As if every branch were taken, and every loop ran as often as it can.
std::uint64_t most_steps(llvm::Function& kernel, loop_analyses& found) {
  const llvm::LoopInfo& loops = found.loops;
  llvm::ReversePostOrderTraversal<const llvm::Function*> blocks(&kernel);
  if (loops.getLoopsInPreorder().size() > most_counted_loops ||
      llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(blocks, loops)) {
    return UINT64_MAX;
  }
  std::uint64_t total = 0;
  for (const llvm::BasicBlock* block : blocks) {
    std::uint64_t steps = 0;
    for (const llvm::Instruction& step : *block) {
      steps = llvm::SaturatingAdd(steps, steps_of(step));
    }
    for (const llvm::Loop* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop()) {
      const std::uint64_t rounds = found.evolution.getSmallConstantMaxTripCount(loop);
      if (rounds == 0) {
        return UINT64_MAX;
      }
      steps = llvm::SaturatingMultiply(steps, rounds);
    }
    total = llvm::SaturatingAdd(total, steps);
  }
  return total;
}

/// The values that are made on one side of a barrier and used on the other. In linear time, and so
/// an estimate: a barrier in one arm of a branch counts for the other arm too.
std::uint64_t bytes_across_barriers(compilation& work, const llvm::LoopInfo& loops) {
  const auto calls = calls_to(work, "__kiln_device_barrier");
  if (calls.empty()) {
    return 0;
  }
  const llvm::SmallPtrSet<const llvm::Instruction*, 8> barriers(calls.begin(), calls.end());
  llvm::SmallPtrSet<const llvm::Loop*, 8> loops_with_barriers;
  llvm::DenseMap<const llvm::Instruction*, unsigned> barriers_before;
  unsigned count = 0;
  for (const auto* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&work.kernel())) {
    for (const llvm::Instruction& step : *block) {
      barriers_before[&step] = count;
      if (barriers.contains(&step)) {
        ++count;
        for (const llvm::Loop* loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop()) {
          loops_with_barriers.insert(loop);
        }
      }
    }
  }
  std::uint64_t bytes = 0;
  for (llvm::Instruction& value : llvm::instructions(work.kernel())) {
    const auto is_across = [&](const llvm::Use& use) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      if (const auto* join = llvm::dyn_cast<llvm::PHINode>(user)) {
        user = join->getIncomingBlock(use)->getTerminator();
      }
      const llvm::Loop* loop = loops.getLoopFor(user->getParent());
      return barriers_before.lookup(user) != barriers_before.lookup(&value) ||
             (loops_with_barriers.contains(loop) && !loop->contains(&value));
    };
    if (value.getType()->isSized() && llvm::any_of(value.uses(), is_across)) {
      bytes += work.module->getDataLayout().getTypeAllocSize(value.getType());
    }
  }
  return bytes;
}

/// False if there may be others, such as one that it loads from memory.
bool list_followed_pointers(compilation& work) {
  llvm::SmallSetVector<std::uint32_t, 8> offsets;
  for (const memory_access& access : memory_accesses(work)) {
    for (const llvm::Value* origin : access.origins) {
      if (const auto offset = captured_at(work, origin)) {
        offsets.insert(*offset);
      } else if (!llvm::isa<llvm::AllocaInst, llvm::GlobalVariable, llvm::Argument>(origin) &&
                 !is_call_to(origin, "__kiln_device_local_memory")) {
        return false;
      }
    }
  }
  work.artifact.followed_pointers.assign(offsets.begin(), offsets.end());
  return llvm::none_of(llvm::instructions(work.kernel()), accesses_unlisted);
}

} // namespace

llvm::Error measure(compilation& work) {
  loop_analyses found(work.kernel());
  std::uint64_t bytes = bytes_across_barriers(work, found.loops);
  for (const llvm::Instruction& step : llvm::instructions(work.kernel())) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&step)) {
      const auto size = variable->getAllocationSize(work.module->getDataLayout());
      bytes =
          llvm::SaturatingAdd(bytes, llvm::alignTo(size->getFixedValue(), variable->getAlign()));
    }
  }
  work.artifact.item_steps = most_steps(work.kernel(), found);
  work.artifact.private_bytes = bytes;
  work.artifact.may_follow_any_pointer = work.job.target.is_cpu || !list_followed_pointers(work);
  return llvm::Error::success();
}

} // namespace kiln::jit
