// What each operation does to a stride, and what must hold for that.
#include "jit/targets/cpu/stride_rules.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// Proves that low bits of an exact integer's base are zero, since x starts at a multiple of the
/// width. Each step only adds claims that must hold too, so one that comes up again counts as true.
class base_alignment {
public:
  base_alignment(const shape_analysis& shapes, Function& item, unsigned width)
      : shapes_(shapes), item_(item), width_(width) {}

  bool has_zeros(const Value* value, std::uint64_t count) {
    constexpr unsigned most_claims = 64;
    if (value == argument(item_, item_argument::x)) {
      return count <= Log2_32(width_);
    }
    if (count == 0 || shapes_.is_pending(value) || !claims_.insert({value, count}).second) {
      return true;
    }
    if (!shapes_[value].is_exact() || !value->getType()->isIntegerTy()) {
      return false;
    }
    if (shapes_[value].stride == 0) {
      return computeKnownBits(value, item_.getDataLayout()).countMinTrailingZeros() >= count;
    }
    const auto* operation = dyn_cast<Instruction>(value);
    if (operation == nullptr || claims_.size() > most_claims) {
      return false;
    }
    switch (operation->getOpcode()) {
    case Instruction::Trunc:
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::And:
      return has_zeros(operation->getOperand(0), count);
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::URem:
    case Instruction::PHI:
      return all_of(operation->operand_values(),
                    [&](const Value* each) { return has_zeros(each, count); });
    case Instruction::Shl:
      return has_zeros(operation->getOperand(0),
                       count - cast<ConstantInt>(operation->getOperand(1))->getLimitedValue(count));
    default:
      return false;
    }
  }

private:
  const shape_analysis& shapes_;
  Function& item_;
  unsigned width_;
  SmallDenseSet<std::pair<const Value*, std::uint64_t>, 16> claims_;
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
      return {a_.stride, guard::none, has_no_wrap(true), has_no_wrap(false)};
    case Instruction::GetElementPtr:
      return {address_stride(cast<GetElementPtrInst>(instruction_))};
    case Instruction::ICmp:
      return compare(cast<ICmpInst>(instruction_));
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

  bool has_no_wrap(bool is_signed) const {
    return shapes_.has_no_wrap(instruction_.getOperandUse(0), is_signed);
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
    return {stride, guard::none,
            (is_disjoint || instruction_.hasNoSignedWrap()) && a_.no_signed_wrap &&
                b_.no_signed_wrap,
            (is_disjoint || instruction_.hasNoUnsignedWrap()) && a_.no_unsigned_wrap &&
                b_.no_unsigned_wrap && !flips};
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
    const bool may_wrap = !has_no_wrap(is_signed) && block() == 0;
    return {stride, may_wrap ? guard::no_wrap : guard::none, constant_ != 0, stays_positive};
  }

  /// If the first operand's row is certain to lie in one aligned block of numbers, and to fill it:
  /// that block's size. Otherwise zero.
  std::int64_t block() const {
    const std::int64_t span = a_.stride * width_;
    base_alignment alignment(shapes_, *instruction_.getFunction(), width_);
    return a_.stride > 0 && isPowerOf2_64(span) &&
                   Log2_64(span) < bits(instruction_.getOperand(0)) &&
                   alignment.has_zeros(instruction_.getOperand(0), Log2_64(span))
               ? span
               : 0;
  }

  inference compare(const ICmpInst& test) const {
    if (test.isEquality() && a_.stride == b_.stride) {
      return {0};
    }
    const std::int64_t size = constant_ ? block() : 0;
    if (size == 0) {
      return {0, guard::same_result};
    }
    // The first number for which the result is another.
    const bool includes_limit =
        ICmpInst::isGT(test.getPredicate()) || ICmpInst::isLE(test.getPredicate());
    const std::uint64_t boundary =
        static_cast<std::uint64_t>(*constant_) + (includes_limit ? 1 : 0);
    if (!test.isEquality() && boundary % size == 0) {
      return {0};
    }
    // A lane's number in its sub-group is the same in every row, so a guess would always fail.
    const KnownBits known = computeKnownBits(test.getOperand(0), test.getDataLayout());
    return known.getMaxValue().ult(size) ? inference{} : inference{0, guard::same_result};
  }

  /// Whether a row usually lies within one period of this length.
  bool is_long_period(std::uint64_t period) const {
    const std::uint64_t span = std::abs(a_.stride) * width_;
    return period >= (isPowerOf2_64(period) ? span : 4 * span);
  }

  inference divide(std::optional<std::int64_t> divisor) const {
    const bool is_remainder =
        is_contained({Instruction::URem, Instruction::SRem}, instruction_.getOpcode());
    // A signed quotient rounds towards zero, which divides the blocks below zero.
    const bool is_signed =
        is_contained({Instruction::SDiv, Instruction::SRem}, instruction_.getOpcode());
    if (const std::int64_t size = divisor > 0 && !is_signed ? block() : 0;
        size != 0 && *divisor % size == 0) {
      return is_remainder ? inference{a_.stride, guard::none, true, true} : inference{0};
    }
    if (!b_.is_uniform_in_row() || (divisor && (*divisor <= 0 || !is_long_period(*divisor)))) {
      return {};
    }
    return is_remainder ? inference{a_.stride, guard::same_period, true, true}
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
    const guard condition = constant_ && block() != 0 ? guard::none : guard::spares_low_bits;
    const inference kept{stride, condition, true, true};
    if (!constant_) {
      return kept;
    }
    // The bits that differ in an aligned row.
    const std::uint64_t low = (PowerOf2Ceil(std::abs(stride) * width_) - 1) & -(stride & -stride);
    const bool is_and = instruction_.getOpcode() == Instruction::And;
    if ((*constant_ & low) == (is_and ? low : 0)) {
      return kept;
    }
    return is_and && (*constant_ & low) == 0 ? inference{0, condition} : inference{};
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

} // namespace

inference infer_stride(const shape_analysis& shapes, Instruction& instruction, unsigned width) {
  const stride_rules rules(shapes, instruction, width);
  const inference found = rules.infer();
  return found.stride && rules.fits(*found.stride) ? found : inference{};
}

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

} // namespace kiln::jit::cpu
