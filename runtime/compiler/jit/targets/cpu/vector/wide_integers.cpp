// Moves integers into and out of a double's significand, where the vector unit can work on them.
#include "jit/targets/cpu/vector/wide_integers.hpp"

#include "jit/targets/cpu/machine.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

constexpr unsigned fraction_bits = 52;
/// From here to its double, a double's fraction is a whole number that has been added to it.
constexpr double whole_numbers = 0x1p52;

class wide_writer : vector_writer {
public:
  explicit wide_writer(lane_values& values)
      : vector_writer(values), integers_(builder_.wide_type(builder_.getInt64Ty())),
        reals_(builder_.wide_type(builder_.getDoubleTy())), restore_(builder_) {
    builder_.clearFastMathFlags();
  }

  /// Both halves convert exactly, so only their sum rounds.
  Value* to_double(Value* number, bool is_signed) {
    constexpr double high_numbers = whole_numbers * 0x1p32;
    Value* high = builder_.CreateXor(builder_.CreateLShr(number, 32),
                                     bits_of(high_numbers) | (is_signed ? 1U << 31 : 0));
    Value* low = builder_.CreateOr(builder_.CreateAnd(number, UINT32_MAX), bits_of(whole_numbers));
    const double offsets = high_numbers + whole_numbers + (is_signed ? 0x1p63 : 0);
    return builder_.CreateFAdd(builder_.CreateFSub(as_real(high), real(offsets)), as_real(low));
  }

  /// Of an unsigned number too long for a double, the last bits count only as a whole. So it rounds
  /// once.
  Value* to_float(Value* number) {
    constexpr std::uint64_t last_bits = (1 << 11) - 1;
    Value* any = builder_.CreateAdd(builder_.CreateAnd(number, last_bits), integer(last_bits));
    Value* shortened = builder_.CreateAnd(builder_.CreateOr(number, any), ~last_bits);
    Value* is_short = builder_.CreateIsNull(builder_.CreateLShr(number, fraction_bits + 1));
    return builder_.CreateFPTrunc(
        to_double(builder_.CreateSelect(is_short, number, shortened), false),
        builder_.wide_type(builder_.getFloatTy()));
  }

  /// Signed or not. Each half is a small whole number, and lands in the low bits of a sum.
  Value* to_integer(Value* number) {
    constexpr double either_sign = 1.5 * whole_numbers;
    Value* whole =
        builder_.CreateUnaryIntrinsic(Intrinsic::trunc, builder_.CreateFPExt(number, reals_));
    Value* high = builder_.CreateFAdd(whole, real(either_sign * 0x1p32));
    Value* low = builder_.CreateFSub(whole, builder_.CreateFSub(high, real(either_sign * 0x1p32)));
    Value* rest = builder_.CreateSub(as_integer(builder_.CreateFAdd(low, real(either_sign))),
                                     integer(bits_of(either_sign)));
    return builder_.CreateAdd(builder_.CreateShl(as_integer(high), 32), rest);
  }

  /// Most operands are indices. Below 2^52, a quotient never rounds up to a whole number.
  Value* divide(Instruction::BinaryOps operation, Value* dividend, Value* divisor) {
    // An inactive lane may hold poison.
    Value* both = builder_.blend(builder_.mask, builder_.CreateOr(dividend, divisor), integer(0));
    Value* are_short = builder_.CreateFreeze(
        builder_.CreateAndReduce(builder_.CreateIsNull(builder_.CreateLShr(both, fraction_bits))));
    const auto in_doubles = [&] {
      const auto exactly = [&](Value* number) {
        return builder_.CreateFSub(as_real(builder_.CreateOr(number, bits_of(whole_numbers))),
                                   real(whole_numbers));
      };
      Value* above = exactly(dividend);
      Value* below = exactly(divisor);
      Value* result =
          builder_.CreateUnaryIntrinsic(Intrinsic::trunc, builder_.CreateFDiv(above, below));
      if (operation == Instruction::URem || operation == Instruction::SRem) {
        result = builder_.CreateFSub(above, builder_.CreateFMul(result, below));
      }
      return builder_.CreateXor(as_integer(builder_.CreateFAdd(result, real(whole_numbers))),
                                bits_of(whole_numbers));
    };
    return values_.choose(are_short, in_doubles,
                          [&] { return builder_.CreateBinOp(operation, dividend, divisor); });
  }

private:
  static std::uint64_t bits_of(double number) { return std::bit_cast<std::uint64_t>(number); }
  Value* real(double number) const { return ConstantFP::get(reals_, number); }
  Value* integer(std::uint64_t number) const { return ConstantInt::get(integers_, number); }
  Value* as_real(Value* bits) { return builder_.CreateBitCast(bits, reals_); }
  Value* as_integer(Value* number) { return builder_.CreateBitCast(number, integers_); }

  Type* integers_;
  Type* reals_;
  IRBuilderBase::FastMathFlagGuard restore_;
};

bool is_real(const Type* type) { return type->isFloatTy() || type->isDoubleTy(); }

} // namespace

Value* convert_wide(lane_values& values, const CastInst& conversion, Value* source) {
  const Type* from = conversion.getSrcTy();
  const Type* to = conversion.getDestTy();
  if (!vector_unit_of(values.work()).converts_through_doubles) {
    return nullptr;
  }
  if (isa<FPToSIInst, FPToUIInst>(conversion) && is_real(from) && to->isIntegerTy(64)) {
    return wide_writer(values).to_integer(source);
  }
  if (!isa<SIToFPInst, UIToFPInst>(conversion) || !from->isIntegerTy(64) || !is_real(to)) {
    return nullptr;
  }
  // An index is often known to fit 32 bits, which the processor converts.
  if (ComputeMaxSignificantBits(conversion.getOperand(0), conversion.getDataLayout()) <= 32 &&
      (isa<SIToFPInst>(conversion) || conversion.hasNonNeg())) {
    lane_builder& builder = values.builder();
    return builder.CreateSIToFP(
        builder.CreateTrunc(source, builder.wide_type(builder.getInt32Ty())),
        builder.wide_type(conversion.getType()));
  }
  const bool is_signed = isa<SIToFPInst>(conversion);
  if (to->isDoubleTy()) {
    return wide_writer(values).to_double(source, is_signed);
  }
  return is_signed || conversion.hasNonNeg() ? nullptr : wide_writer(values).to_float(source);
}

Value* divide_wide(lane_values& values, const BinaryOperator& division, Value* dividend,
                   Value* divisor) {
  return wide_writer(values).divide(division.getOpcode(), dividend, divisor);
}

} // namespace kiln::jit::cpu
