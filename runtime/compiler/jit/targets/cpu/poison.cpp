// Works back from the operands that must not be poison, through the uses that always follow.
#include "jit/targets/cpu/poison.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// Whether a block can run a second time before another has run.
bool repeats_before(const BasicBlock* from, const BasicBlock* to) {
  SmallPtrSet<const BasicBlock*, 16> seen{to};
  SmallVector<const BasicBlock*> pending{from};
  while (!pending.empty()) {
    const BasicBlock* block = pending.pop_back_val();
    if (!seen.insert(block).second) {
      continue;
    }
    if (is_contained(successors(block), from)) {
      return true;
    }
    append_range(pending, successors(block));
  }
  return false;
}

} // namespace

SmallPtrSet<const Value*, 32> find_poison_free_values(Function& item, const LoopInfo& loops) {
  const PostDominatorTree later(item);
  SmallPtrSet<const Value*, 32> found;
  SmallVector<const Instruction*> pending;
  DenseMap<std::pair<const BasicBlock*, const BasicBlock*>, bool> repeats;
  const auto require = [&](const Value* value, const BasicBlock* where) {
    const auto* made = dyn_cast<Instruction>(value);
    if (made == nullptr || found.contains(made) || !later.dominates(where, made->getParent())) {
      return;
    }
    const auto [entry, is_new] = repeats.try_emplace({made->getParent(), where});
    if (is_new && loops[made->getParent()] != nullptr) {
      entry->second = repeats_before(made->getParent(), where);
    }
    if (!entry->second) {
      found.insert(made);
      pending.push_back(made);
    }
  };

  for (const Instruction& instruction : instructions(item)) {
    SmallVector<const Value*, 4> operands;
    getGuaranteedNonPoisonOps(&instruction, operands);
    for (const Value* each : operands) {
      require(each, instruction.getParent());
    }
  }
  while (!pending.empty()) {
    const Instruction* user = pending.pop_back_val();
    const auto* phi = dyn_cast<PHINode>(user);
    for (const Use& operand : user->operands()) {
      if (phi == nullptr && propagatesPoison(operand)) {
        require(operand, user->getParent());
      } else if (phi != nullptr && phi->getIncomingBlock(operand)->getSingleSuccessor()) {
        require(operand, phi->getIncomingBlock(operand));
      }
    }
  }
  return found;
}

} // namespace kiln::jit::cpu
