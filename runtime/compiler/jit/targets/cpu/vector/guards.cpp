// Tests a guess about a row of lanes at its first lane and its last.
#include "jit/targets/cpu/vector/guards.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

class guard_writer : vector_writer {
public:
  explicit guard_writer(lane_values& values) : vector_writer(values) {}

  Value* test_guard(Instruction& instruction, unsigned row) {
    const guard condition = shapes_.guard_of(instruction);
    if (condition == guard::none) {
      return builder_.getTrue();
    }
    if (auto* compare = dyn_cast<ICmpInst>(&instruction)) {
      return test_comparison(*compare, row);
    }
    const auto is_moving = [&](const Use& each) { return shapes_[each].stride != 0; };
    const Use& moving = *find_if(instruction.operands(), is_moving);
    if (isa<SelectInst>(instruction)) {
      Value* chooses_first = values_.scalar(instruction.getOperand(0), row);
      return moving.getOperandNo() == 1 ? chooses_first : builder_.CreateNot(chooses_first);
    }
    const bool is_signed = reads_signed(instruction, shapes_[moving]);
    if (condition == guard::no_wrap) {
      return test_no_wrap(moving, row, is_signed);
    }

    Value* first = values_.scalar(moving, row);
    Value* last = values_.last_in_row(moving, row);
    Value* other = values_.scalar(instruction.getOperand(1 - moving.getOperandNo()), row);
    Value* result = values_.scalar(&instruction, row);
    const std::int64_t stride = shapes_[moving].stride;
    // In an aligned row the bits that change are known, and the test folds away.
    const std::uint64_t span = stride * (lanes_.width - 1);
    const bool is_aligned =
        stride > 0 && computeKnownBits(first, layout_).countMinTrailingZeros() > Log2_64(span);
    if (condition == guard::spares_low_bits) {
      Value* changed =
          is_aligned ? ConstantInt::get(first->getType(), span) : builder_.CreateXor(first, last);
      Value* low = builder_.CreateLShr(
          Constant::getAllOnesValue(first->getType()),
          builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, changed, builder_.getTrue()));
      low = builder_.CreateAnd(low, ConstantInt::getSigned(low->getType(), -(stride & -stride)));
      const bool needs_ones =
          instruction.getOpcode() == Instruction::And && shapes_[&instruction].stride != 0;
      Value* spoiled = builder_.CreateAnd(low, needs_ones ? builder_.CreateNot(other) : other);
      return builder_.CreateAnd({builder_.CreateIsNull(spoiled), builder_.CreateIsNotNeg(changed)});
    }
    if (condition == guard::keeps_operand) {
      const auto keeps =
          CmpInst::getNonStrictPredicate(cast<MinMaxIntrinsic>(instruction).getPredicate());
      return builder_.CreateAnd({test_no_wrap(moving, row, is_signed),
                                 builder_.CreateICmp(keeps, first, other),
                                 builder_.CreateICmp(keeps, last, other)});
    }
    if (instruction.isShift() && is_aligned) {
      return builder_.CreateICmpUGT(other, ConstantInt::get(other->getType(), Log2_64(span)));
    }
    if (instruction.isShift()) {
      return builder_.CreateAnd(
          {test_no_wrap(moving, row, is_signed),
           builder_.CreateICmpEQ(result, builder_.insert_copy(instruction, {last, other}))});
    }
    Value* remainder = condition == guard::same_period
                           ? result
                           : builder_.CreateSub(first, builder_.CreateMul(result, other));
    return builder_.CreateAnd(
        {builder_.CreateIsNotNeg(builder_.CreateOr({first, last, other})),
         builder_.CreateICmpULT(builder_.advance(remainder, stride * (lanes_.width - 1)), other)});
  }

  Value* test_every_lane(Value* condition) {
    Value* all = builder_.getTrue();
    if (builder_.mask != nullptr) {
      all = builder_.CreateAndReduce(builder_.mask);
    }
    if (!shapes_[condition].is_strided) {
      return builder_.CreateLogicalAnd(all, builder_.CreateAndReduce(values_.vector(condition)));
    }
    all = builder_.CreateAnd(all, values_.has_its_shape(condition));
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      all = builder_.CreateLogicalAnd(all, values_.scalar(condition, row));
    }
    return all;
  }

private:
  Value* test_no_wrap(const Use& value, unsigned row, bool is_signed) {
    const shape form = shapes_[value];
    if (form.stride == 0 || (builder_.mask == nullptr && shapes_.has_no_wrap(value, is_signed))) {
      return builder_.getTrue();
    }
    const auto order = form.stride > 0 ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT;
    if (value->getType()->isPointerTy()) {
      return builder_.CreateICmp(is_signed ? CmpInst::getSignedPredicate(order) : order,
                                 values_.scalar(value, row), values_.last_in_row(value, row));
    }
    const unsigned bits = value->getType()->getIntegerBitWidth();
    const APInt beyond = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
    const APInt limit = beyond - form.stride * (lanes_.width - 1) - (form.stride > 0 ? 0 : 1);
    return builder_.CreateICmp(is_signed ? CmpInst::getSignedPredicate(order) : order,
                               values_.scalar(value, row), builder_.getInt(limit));
  }

  /// The difference between the operands is linear in the lane, so its ends decide.
  Value* test_comparison(ICmpInst& compare, unsigned row) {
    const Use& a = compare.getOperandUse(0);
    const Use& b = compare.getOperandUse(1);
    const auto same_at_both_ends = [&](CmpInst::Predicate order) {
      Value* first = builder_.CreateICmp(order, values_.scalar(a, row), values_.scalar(b, row));
      Value* last_a = values_.last_in_row(a, row);
      return builder_.CreateICmpEQ(first,
                                   builder_.CreateICmp(order, last_a, values_.last_in_row(b, row)));
    };
    if (compare.isEquality() && compare.getOperand(0)->getType()->isIntegerTy()) {
      // The difference must not pass through zero, even by wrapping round.
      const std::int64_t span = (shapes_[a].stride - shapes_[b].stride) * (lanes_.width - 1);
      Value* gap = span > 0 ? builder_.CreateSub(values_.scalar(b, row), values_.scalar(a, row))
                            : builder_.CreateSub(values_.scalar(a, row), values_.scalar(b, row));
      return builder_.CreateICmpUGT(gap, ConstantInt::get(gap->getType(), std::abs(span)));
    }
    Value* same = compare.isEquality() ? builder_.CreateAnd({same_at_both_ends(CmpInst::ICMP_ULT),
                                                             same_at_both_ends(CmpInst::ICMP_UGT)})
                                       : same_at_both_ends(compare.getPredicate());
    return builder_.CreateAnd(
        {same, test_no_wrap(a, row, compare.isSigned()), test_no_wrap(b, row, compare.isSigned())});
  }
};

} // namespace

Value* test_guard(lane_values& values, Instruction& instruction, unsigned row) {
  return guard_writer(values).test_guard(instruction, row);
}

Value* test_every_lane(lane_values& values, Value* condition) {
  return guard_writer(values).test_every_lane(condition);
}

} // namespace kiln::jit::cpu
