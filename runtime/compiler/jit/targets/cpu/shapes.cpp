// The rules that give an instruction's shape from its operands', and their fixed point.
#include "jit/targets/cpu/shapes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// The stride of an instruction whose operands are all strided, at least one of them by more than
/// 0.
struct inference {
  std::optional<std::int64_t> stride;
  guard condition = guard::none;
  bool no_signed_wrap = false;
  bool no_unsigned_wrap = false;
};

class stride_rules {
public:
  stride_rules(const shape_analysis& shapes, Instruction& instruction, unsigned width)
      : shapes_(shapes), instruction_(instruction), width_(width),
        a_(shapes[instruction.getOperand(0)]),
        b_(instruction.getNumOperands() > 1 ? shapes[instruction.getOperand(1)] : shape{}) {
    if (instruction.getNumOperands() > 1) {
      const auto* constant = dyn_cast<ConstantInt>(instruction.getOperand(1));
      constant_ = constant != nullptr ? constant->getValue().trySExtValue() : std::nullopt;
    }
  }

  inference infer() const {
    switch (instruction_.getOpcode()) {
    case Instruction::Add:
      return arithmetic(a_.stride + b_.stride);
    case Instruction::Sub:
      return arithmetic(a_.stride - b_.stride);
    case Instruction::Mul:
      return constant_ ? arithmetic(product(a_.stride, *constant_)) : inference{};
    case Instruction::Shl:
      return has_shift_amount() ? arithmetic(product(a_.stride, std::int64_t{1} << *constant_))
                                : inference{};
    case Instruction::Or:
    case Instruction::And:
    case Instruction::Xor:
      return bitwise();
    case Instruction::LShr:
    case Instruction::AShr:
      return has_shift_amount() && a_.stride % (std::int64_t{1} << *constant_) == 0
                 ? rescale(a_.stride >> *constant_)
                 : divide(has_shift_amount() ? std::optional(1LL << *constant_) : std::nullopt);
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      return divide(constant_);
    case Instruction::SExt:
    case Instruction::ZExt:
      return rescale(a_.stride);
    case Instruction::Trunc:
      return truncate(cast<TruncInst>(instruction_));
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
      return bits(instruction_.getOperand(0)) == bits(&instruction_) ? inference{a_.stride}
                                                                     : inference{};
    case Instruction::Freeze:
      return {a_.stride, guard::none, a_.no_signed_wrap, a_.no_unsigned_wrap};
    case Instruction::GetElementPtr:
      return {address_stride(cast<GetElementPtrInst>(instruction_))};
    case Instruction::ICmp:
      return {0, cast<ICmpInst>(instruction_).isEquality() && a_.stride == b_.stride
                     ? guard::none
                     : guard::same_result};
    case Instruction::Select:
      return pick(b_, shapes_[instruction_.getOperand(2)]);
    default:
      return isa<MinMaxIntrinsic>(instruction_) && (a_.stride == 0 || b_.stride == 0) ? pick(a_, b_)
                                                                                      : inference{};
    }
  }

  /// Whether a stride is so small that a row can wrap round at most once.
  bool fits(std::int64_t stride) const {
    constexpr unsigned row_bits = 8;
    const unsigned available = std::min(bits(&instruction_), 56U);
    return stride == 0 || (available == 8 && std::abs(stride) == 1) ||
           (available > row_bits && isIntN(available - row_bits, stride));
  }

private:
  unsigned bits(const Value* value) const {
    return instruction_.getDataLayout().getTypeSizeInBits(value->getType());
  }

  bool has_shift_amount() const { return constant_ && *constant_ >= 0 && *constant_ < 56; }

  static std::optional<std::int64_t> product(std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    return MulOverflow(a, b, result) != 0 ? std::nullopt : std::optional(result);
  }

  inference arithmetic(std::optional<std::int64_t> stride) const {
    const bool is_disjoint = isa<PossiblyDisjointInst>(instruction_);
    // Read as unsigned, a negative factor is not the one that the stride was multiplied by.
    const bool flips = instruction_.getOpcode() == Instruction::Mul && *constant_ < 0;
    // `sub nuw` may have been hoisted above the test that makes it true.
    const bool may_borrow = instruction_.getOpcode() == Instruction::Sub;
    return {stride, guard::none,
            (is_disjoint || instruction_.hasNoSignedWrap()) && a_.no_signed_wrap &&
                b_.no_signed_wrap,
            (is_disjoint || instruction_.hasNoUnsignedWrap()) && a_.no_unsigned_wrap &&
                b_.no_unsigned_wrap && !flips && !may_borrow};
  }

  inference truncate(const TruncInst& trunc) const {
    // With both flags the operand is not negative, so the two ways to wrap are the same.
    const bool is_small = trunc.hasNoSignedWrap() && trunc.hasNoUnsignedWrap() &&
                          (a_.no_signed_wrap || a_.no_unsigned_wrap);
    return {a_.stride, guard::none, is_small || (trunc.hasNoSignedWrap() && a_.no_signed_wrap),
            is_small || (trunc.hasNoUnsignedWrap() && a_.no_unsigned_wrap)};
  }

  inference rescale(std::int64_t stride) const {
    const bool is_signed = reads_signed(instruction_, a_);
    const bool stays_positive = !isa<SExtInst, AShrOperator>(instruction_);
    return {stride, a_.has_no_wrap(is_signed) ? guard::none : guard::no_wrap, constant_ != 0,
            stays_positive};
  }

  /// Whether a row usually lies within one period of this length.
  bool is_long_period(std::uint64_t period) const {
    const std::uint64_t span = std::abs(a_.stride) * width_;
    return period >= (isPowerOf2_64(period) ? span : 4 * span);
  }

  inference divide(std::optional<std::int64_t> divisor) const {
    if (!b_.is_uniform_in_row() || (divisor && (*divisor <= 0 || !is_long_period(*divisor)))) {
      return {};
    }
    return is_contained({Instruction::URem, Instruction::SRem}, instruction_.getOpcode())
               ? inference{a_.stride, guard::same_period, true, true}
               : inference{0, guard::same_result};
  }

  inference bitwise() const {
    if (const auto* join = dyn_cast<PossiblyDisjointInst>(&instruction_);
        join != nullptr && join->isDisjoint()) {
      return arithmetic(a_.stride + b_.stride);
    }
    if (instruction_.getOpcode() == Instruction::Xor && constant_ == -1) {
      return {-a_.stride, guard::none, a_.no_signed_wrap, a_.no_unsigned_wrap};
    }
    if (a_.stride != 0 && b_.stride != 0) {
      return {};
    }
    const std::int64_t stride = a_.stride + b_.stride;
    const inference kept{stride, guard::spares_low_bits, true, true};
    if (!constant_) {
      return kept;
    }
    // The bits that differ in an aligned row.
    const std::uint64_t low = (PowerOf2Ceil(std::abs(stride) * width_) - 1) & -(stride & -stride);
    const bool is_and = instruction_.getOpcode() == Instruction::And;
    if ((*constant_ & low) == (is_and ? low : 0)) {
      return kept;
    }
    return is_and && (*constant_ & low) == 0 ? inference{0, guard::spares_low_bits} : inference{};
  }

  std::optional<std::int64_t> address_stride(const GetElementPtrInst& address) const {
    std::int64_t stride = a_.stride;
    for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
      if (const std::int64_t step = shapes_[index.getOperand()].stride; step != 0) {
        const auto bytes = product(step, index.getSequentialElementStride(address.getDataLayout()));
        if (!bytes || !fits(*bytes) || !index.getOperand()->getType()->isIntegerTy(64)) {
          return std::nullopt;
        }
        stride += *bytes;
      }
    }
    return stride;
  }

  static inference pick(const shape& first, const shape& second) {
    if (first.stride == second.stride) {
      return {first.stride, guard::none, first.no_signed_wrap && second.no_signed_wrap,
              first.no_unsigned_wrap && second.no_unsigned_wrap};
    }
    if (first.stride != 0 && second.stride != 0) {
      return {};
    }
    const shape& kept = first.stride != 0 ? first : second;
    return {kept.stride, guard::keeps_operand, kept.no_signed_wrap, kept.no_unsigned_wrap};
  }

  const shape_analysis& shapes_;
  Instruction& instruction_;
  unsigned width_;
  shape a_;
  shape b_;
  std::optional<std::int64_t> constant_;
};

shape meet(const shape& a, const shape& b) {
  if (!a.is_exact() || !b.is_exact() || a.stride != b.stride) {
    return shape::varying(a.same_rows && b.same_rows);
  }
  return {true, a.stride, a.same_rows && b.same_rows, a.no_signed_wrap && b.no_signed_wrap,
          a.no_unsigned_wrap && b.no_unsigned_wrap};
}

/// The instructions that addresses and branches are computed from.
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

} // namespace

bool reads_signed(const Instruction& instruction, const shape& operand) {
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction)) {
    return compare->isSigned();
  }
  if (const auto* bound = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    return bound->isSigned();
  }
  if (isa<ZExtInst>(instruction)) {
    return instruction.hasNonNeg() && !operand.no_unsigned_wrap;
  }
  return is_contained<unsigned>(
      {Instruction::SExt, Instruction::AShr, Instruction::SDiv, Instruction::SRem},
      instruction.getOpcode());
}

shape_analysis::shape_analysis(Function& item, const bundle& lanes)
    : lanes_(lanes), schedule_(item) {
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
    if (!isa<UndefValue>(value) && (!isa<Instruction>(value) || shapes_.contains(value))) {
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
  for (const Value* operand : instruction.operand_values()) {
    const shape each = (*this)[operand];
    result.is_strided &= each.is_strided;
    is_flat &= each.stride == 0;
    result.same_rows &= each.same_rows;
    result.is_guarded |= each.is_guarded;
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
    const stride_rules rules(*this, instruction, lanes_->width);
    const inference found = rules.infer();
    if (!found.stride || !rules.fits(*found.stride)) {
      return shape::varying(result.same_rows);
    }
    result.stride = *found.stride;
    result.no_signed_wrap = found.no_signed_wrap || result.stride == 0;
    result.no_unsigned_wrap = found.no_unsigned_wrap || result.stride == 0;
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
