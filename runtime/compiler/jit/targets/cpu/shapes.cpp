// Finds the fixed point of the rules that give each instruction's shape from its operands'.
#include "jit/targets/cpu/shapes.hpp"

#include "jit/targets/cpu/poison.hpp"
#include "jit/targets/cpu/stride_rules.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

shape meet(const shape& a, const shape& b) {
  if (!a.is_exact() || !b.is_exact() || a.stride != b.stride) {
    return shape::varying(a.same_rows && b.same_rows);
  }
  return {true,
          a.stride,
          a.same_rows && b.same_rows,
          a.no_signed_wrap && b.no_signed_wrap,
          a.no_unsigned_wrap && b.no_unsigned_wrap,
          a.excepts_poison || b.excepts_poison};
}

} // namespace

SmallPtrSet<const Value*, 32> find_steering_values(Function& item) {
  SmallVector<const Value*> pending;
  for (Instruction& instruction : instructions(item)) {
    if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
      pending.push_back(pointer);
    } else if (isa<BranchInst, AtomicRMWInst>(instruction)) {
      pending.push_back(instruction.getOperand(0));
    }
  }
  SmallPtrSet<const Value*, 32> found;
  while (!pending.empty()) {
    const auto* value = dyn_cast<Instruction>(pending.pop_back_val());
    if (value != nullptr && !value->mayReadFromMemory() && !value->getType()->isFloatingPointTy() &&
        found.insert(value).second) {
      append_range(pending, value->operand_values());
    }
  }
  return found;
}

shape_analysis::shape_analysis(Function& item, const bundle& lanes)
    : lanes_(lanes), schedule_(item),
      poison_free_(find_poison_free_values(item, schedule_.loops())) {
  const bool one_row = lanes.rows == 1;
  shapes_[argument(item, item_argument::x)] = shape::strided(1, true);
  shapes_[argument(item, item_argument::y)] = shape::strided(0, one_row);
  shapes_[argument(item, item_argument::item)] = shape::strided(1, one_row);
  shapes_[argument(item, item_argument::lane)] = shape::strided(1, one_row);
  if (lanes.may_decline) {
    find_guessable(item);
  }
  solve();
}

shape_analysis::shape_analysis(Function& item, const block_set& out_of_step)
    : out_of_step_(out_of_step), schedule_(item) {
  for (const item_argument id : {item_argument::x, item_argument::y, item_argument::z,
                                 item_argument::item, item_argument::lane}) {
    shapes_[argument(item, id)] = shape::varying();
  }
  solve();
}

shape shape_analysis::operator[](const Value* value) const {
  const auto found = shapes_.find(value);
  return found != shapes_.end() ? found->second : shape::strided(0, true);
}

bool shape_analysis::has_no_wrap(const Use& operand, bool is_signed) const {
  const shape form = (*this)[operand];
  return (is_signed ? form.no_signed_wrap : form.no_unsigned_wrap) &&
         (!form.excepts_poison ||
          (poison_free_.contains(operand.getUser()) && propagatesPoison(operand)));
}

/// A function can decline only before its first effect. Once it has entered a loop, a wrong guess
/// would waste too much, except that an index wraps round, which almost never happens.
void shape_analysis::find_guessable(Function& item) {
  const auto steering = find_steering_values(item);
  const auto has_effect = [](const Instruction& each) { return each.mayWriteToMemory(); };
  bool has_looped = false;
  for (const schedule::node& node : schedule_.nodes()) {
    if (node.block == nullptr) {
      continue;
    }
    if (schedule_.loops().isLoopHeader(node.block)) {
      has_looped = true;
      if (any_of(node.loop->blocks(), [&](auto* block) { return any_of(*block, has_effect); })) {
        return;
      }
    }
    for (const Instruction& instruction : *node.block) {
      if (has_effect(instruction)) {
        return;
      }
      using namespace PatternMatch;
      const bool is_extension = isa<SExtInst, ZExtInst>(instruction) ||
                                match(&instruction, m_AShr(m_Value(), m_SpecificInt(32))) ||
                                match(&instruction, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
      if (steering.contains(&instruction) && (!has_looped || is_extension)) {
        guessable_.insert(&instruction);
      }
    }
  }
}

/// Starts from the best shapes. Those of phis only get worse and branches only diverge, so it ends.
void shape_analysis::solve() {
  for (bool changed = true; changed;) {
    changed = false;
    bool diverged = false;
    for (const schedule::node& node : schedule_.nodes()) {
      if (node.block == nullptr) {
        continue;
      }
      for (Instruction& instruction : *node.block) {
        changed |= visit(instruction);
      }
      const auto* branch = dyn_cast<BranchInst>(node.block->getTerminator());
      if (branch != nullptr && branch->isConditional() &&
          !(*this)[branch->getCondition()].is_uniform()) {
        diverged |= schedule_.add_divergent_branch(node.block);
      }
    }
    if (diverged) {
      schedule_.update();
      changed = true;
    }
  }
}

bool shape_analysis::visit(Instruction& instruction) {
  if (instruction.getType()->isVoidTy()) {
    return false;
  }
  guards_.erase(&instruction);
  speculated_.erase(&instruction);
  const auto* phi = dyn_cast<PHINode>(&instruction);
  const shape found = out_of_step_.contains(instruction.getParent()) ? shape::varying()
                      : phi != nullptr                               ? merge(*phi)
                                                                     : transfer(instruction);
  const auto [entry, is_new] = shapes_.try_emplace(&instruction, found);
  return std::exchange(entry->second, found) != found || is_new;
}

shape shape_analysis::merge(const PHINode& phi) const {
  if (schedule_.node_of(phi.getParent()).is_merge) {
    return shape::varying();
  }
  std::optional<shape> result;
  const auto include = [&](const Value* value) {
    if (!isa<UndefValue>(value) && !is_pending(value)) {
      result = meet((*this)[value], result.value_or((*this)[value]));
    }
  };
  include(&phi);
  for_each(phi.incoming_values(), include);
  return result.value_or(shape::strided(0, true));
}

shape shape_analysis::transfer(Instruction& instruction) {
  if (const collective kind = collective_of(instruction); kind != collective::none) {
    // A function with these runs one sub-group at a time.
    const bool is_uniform = kind == collective::ballot ||
                            (*this)[instruction.getOperand(0)].is_uniform() ||
                            (*this)[instruction.getOperand(1)].is_uniform();
    return lanes_ && is_uniform ? shape::strided(0, true) : shape::varying();
  }
  if (is_every_lane_call(&instruction) || is_first_lane_call(&instruction)) {
    return shape::strided(0, true);
  }
  // Lanes read at the same moment, but the items of a group do not.
  const auto* load = dyn_cast<LoadInst>(&instruction);
  if (load != nullptr ? !lanes_ && !load->isSimple() : instruction.mayWriteToMemory()) {
    return shape::varying();
  }

  shape result = shape::strided(0, true);
  bool is_flat = true;
  bool excepts_poison = instruction.hasPoisonGeneratingFlags();
  for (const Value* operand : instruction.operand_values()) {
    const shape each = (*this)[operand];
    result.is_strided &= each.is_strided;
    is_flat &= each.stride == 0;
    result.same_rows &= each.same_rows;
    result.is_guarded |= each.is_guarded;
    excepts_poison |= each.excepts_poison;
  }
  if (!result.is_strided) {
    return shape::varying(result.same_rows);
  }
  // What can trap must not run on a guess, or for a row that may have no active lane.
  const bool is_unsafe_call = isa<CallInst>(instruction) && instruction.mayReadFromMemory();
  const bool may_trap = instruction.mayReadFromMemory() ||
                        (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction));
  if (is_flat && ((may_trap && result.is_guarded) || (is_unsafe_call && !result.same_rows))) {
    return shape::varying();
  }
  guard condition = guard::none;
  if (!is_flat) {
    const inference found = infer_stride(*this, instruction, lanes_->width);
    if (!found.stride) {
      return shape::varying(result.same_rows);
    }
    result.stride = *found.stride;
    result.no_signed_wrap = found.no_signed_wrap || result.stride == 0;
    result.no_unsigned_wrap = found.no_unsigned_wrap || result.stride == 0;
    result.excepts_poison =
        excepts_poison && result.stride != 0 && !poison_free_.contains(&instruction);
    condition = guards_[&instruction] = found.condition;
  }
  const bool unites_rows = isa<ICmpInst>(instruction) && !result.same_rows;
  if ((condition != guard::none || unites_rows) && !result.is_guarded &&
      guessable_.contains(&instruction)) {
    speculated_.insert(&instruction);
    result.same_rows |= unites_rows;
  } else {
    result.is_guarded |= condition != guard::none;
  }
  return result;
}

} // namespace kiln::jit::cpu
