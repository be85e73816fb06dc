// Computes the bases of strided values, and tests the guesses that their shapes rest on.
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// Whether two values of any type have the same bits.
Value* are_identical(IRBuilderBase& builder, Value* a, Value* b) {
  Type* type = a->getType();
  if (type->isAggregateType()) {
    const auto count =
        type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    Value* all = builder.getTrue();
    for (unsigned index = 0; index < count; ++index) {
      Value* part = builder.CreateExtractValue(a, index);
      all = builder.CreateAnd(all,
                              are_identical(builder, part, builder.CreateExtractValue(b, index)));
    }
    return all;
  }
  Type* bits = type->isPointerTy() ? type : builder.getIntNTy(type->getPrimitiveSizeInBits());
  return builder.CreateICmpEQ(builder.CreateBitCast(a, bits), builder.CreateBitCast(b, bits));
}

} // namespace

void vectorizer::emit_strided(Instruction& instruction) {
  const shape form = shapes_[&instruction];
  const bool rows_differ =
      any_of(instruction.operand_values(), [&](Value* each) { return !shapes_[each].same_rows; });
  value_list bases;
  for (unsigned row = 0; row < (rows_differ ? lanes_.rows : 1); ++row) {
    bases.push_back(emit_base(instruction, row));
  }
  bases_[&instruction] = bases;
  const bool is_speculated = shapes_.is_speculated(instruction);
  if (!form.is_guarded && !is_speculated) {
    return;
  }

  Value* holds = builder_.getTrue();
  for (const auto [row, base] : enumerate(bases)) {
    holds = builder_.CreateAnd(holds, test_guard(instruction, row));
    if (form.same_rows && row != 0) {
      holds = builder_.CreateAnd(holds, are_identical(builder_, base, bases.front()));
    }
  }
  for (const Value* each : instruction.operand_values()) {
    if (Value* inherited = guesses_.lookup(each).holds) {
      holds = builder_.CreateAnd(holds, inherited);
    }
  }
  if (!is_speculated) {
    record_guess(instruction, holds);
    return;
  }
  BasicBlock* confirmed = new_block("confirmed");
  builder_.CreateCondBr(builder_.CreateFreeze(holds), confirmed, declined_,
                        MDBuilder(work_.context).createBranchWeights(63, 1));
  builder_.SetInsertPoint(confirmed);
  bases_[&instruction].resize(form.same_rows ? 1 : bases.size());
}

void vectorizer::record_guess(Instruction& instruction, Value* holds) {
  // Longer than usual index arithmetic. The ring of bench/latency/large_kernels.cpp compiles more
  // slowly with half as much or twice as much.
  constexpr unsigned longest_repeated = 16;
  guess made{holds, shapes_.guard_of(instruction) > guard::no_wrap, false, 1};
  for (const Value* each : instruction.operand_values()) {
    const guess inherited = guesses_.lookup(each);
    made.is_doubtful |= inherited.is_doubtful;
    made.is_in_long_chain |= inherited.is_in_long_chain;
    made.length += inherited.length;
  }
  if (made.length > longest_repeated && is_lane_type(instruction.getType())) {
    made.is_in_long_chain = true;
    made.length = 0;
    made.holds = builder_.CreateFreeze(holds);
    made.otherwise = choose(
        made.holds, [&] { return PoisonValue::get(wide_type(instruction.getType())); },
        [&] { return widen(instruction); });
  }
  guesses_[&instruction] = made;
}

Value* vectorizer::emit_base(Instruction& instruction, unsigned row) {
  value_list operands;
  for (Value* each : instruction.operand_values()) {
    operands.push_back(scalar(each, row));
  }
  const shape form = shapes_[&instruction];
  const guard condition = shapes_.guard_of(instruction);
  const auto one = [&] { return ConstantInt::get(instruction.getType(), 1); };
  if (instruction.isIntDivRem() && condition != guard::none) {
    // The guard fails unless the divisor is positive.
    operands[1] = builder_.CreateBinaryIntrinsic(Intrinsic::smax, operands[1], one());
  } else if (mask_ != nullptr && !form.same_rows && !isSafeToSpeculativelyExecute(&instruction) &&
             (instruction.isIntDivRem() || isa<LoadInst>(instruction))) {
    Value* is_active = builder_.CreateOrReduce(row_of(mask_, row));
    Value* harmless = instruction.isIntDivRem() ? static_cast<Value*>(one())
                                                : argument(output_, item_argument::private_memory);
    operands.back() = builder_.CreateSelect(is_active, operands.back(), harmless);
  }
  if (form.stride == 0) {
    return insert_copy(instruction, operands);
  }

  const auto* join = dyn_cast<PossiblyDisjointInst>(&instruction);
  if (join != nullptr && join->isDisjoint()) {
    return builder_.CreateAdd(operands[0], operands[1], instruction.getName());
  }
  if (instruction.getOpcode() == Instruction::And) {
    const KnownBits bits =
        computeKnownBits(operands[0], layout_) & computeKnownBits(operands[1], layout_);
    if (bits.isConstant()) {
      return builder_.getInt(bits.getConstant());
    }
  }
  // `zext nneg` is poison in a lane below zero, which is fine while that lane leaves it unused. The
  // base may come from such a lane, so it keeps its sign.
  const auto compute = [&] {
    return isa<ZExtInst>(instruction) &&
                   reads_signed(instruction, shapes_[instruction.getOperand(0)])
               ? builder_.CreateSExt(operands[0], instruction.getType(), instruction.getName())
               : insert_copy(instruction, operands);
  };
  if (mask_ == nullptr || condition != guard::none ||
      !isa<SExtInst, ZExtInst, LShrOperator, AShrOperator>(instruction)) {
    return compute();
  }
  // Only the active lanes are known not to wrap round, so go by way of the first of them.
  Value* first = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, mask_bits(row_of(mask_, row)),
                                                builder_.getFalse());
  const auto distance = [&](Value* value) {
    return builder_.CreateMul(builder_.CreateZExtOrTrunc(first, value->getType()),
                              ConstantInt::getSigned(value->getType(), shapes_[value].stride));
  };
  operands[0] = builder_.CreateAdd(operands[0], distance(instruction.getOperand(0)));
  Value* at_first = compute();
  return builder_.CreateSub(at_first, distance(&instruction));
}

Value* vectorizer::has_its_shape(Value* value) {
  Value* holds = guesses_.lookup(value).holds;
  return holds != nullptr ? builder_.CreateFreeze(holds) : builder_.getTrue();
}

/// May be false when it need not be, if a guess fails.
Value* vectorizer::test_every_lane(Value* condition) {
  Value* all = builder_.getTrue();
  if (mask_ != nullptr) {
    all = builder_.CreateAndReduce(mask_);
  }
  if (!shapes_[condition].is_strided) {
    return builder_.CreateLogicalAnd(all, builder_.CreateAndReduce(vector(condition)));
  }
  all = builder_.CreateAnd(all, has_its_shape(condition));
  for (unsigned row = 0; row < lanes_.rows; ++row) {
    all = builder_.CreateLogicalAnd(all, scalar(condition, row));
  }
  return all;
}

Value* vectorizer::last_in_row(Value* value, unsigned row) {
  return advance(scalar(value, row), shapes_[value].stride * (lanes_.width - 1));
}

Value* vectorizer::test_no_wrap(Value* value, unsigned row, bool is_signed) {
  const shape form = shapes_[value];
  if (form.stride == 0 || (mask_ == nullptr && form.has_no_wrap(is_signed))) {
    return builder_.getTrue();
  }
  const auto order = form.stride > 0 ? CmpInst::ICMP_ULT : CmpInst::ICMP_UGT;
  if (value->getType()->isPointerTy()) {
    return builder_.CreateICmp(is_signed ? CmpInst::getSignedPredicate(order) : order,
                               scalar(value, row), last_in_row(value, row));
  }
  const unsigned bits = value->getType()->getIntegerBitWidth();
  const APInt beyond = is_signed ? APInt::getSignedMinValue(bits) : APInt::getZero(bits);
  const APInt limit = beyond - form.stride * (lanes_.width - 1) - (form.stride > 0 ? 0 : 1);
  return builder_.CreateICmp(is_signed ? CmpInst::getSignedPredicate(order) : order,
                             scalar(value, row), builder_.getInt(limit));
}

/// The difference between the operands is linear in the lane, so its ends decide.
Value* vectorizer::test_comparison(ICmpInst& compare, unsigned row) {
  Value* a = compare.getOperand(0);
  Value* b = compare.getOperand(1);
  const auto same_at_both_ends = [&](CmpInst::Predicate order) {
    Value* first = builder_.CreateICmp(order, scalar(a, row), scalar(b, row));
    Value* last_a = last_in_row(a, row);
    return builder_.CreateICmpEQ(first, builder_.CreateICmp(order, last_a, last_in_row(b, row)));
  };
  if (compare.isEquality() && compare.getOperand(0)->getType()->isIntegerTy()) {
    // The difference must not pass through zero, even by wrapping round.
    const std::int64_t span = (shapes_[a].stride - shapes_[b].stride) * (lanes_.width - 1);
    Value* gap = span > 0 ? builder_.CreateSub(scalar(b, row), scalar(a, row))
                          : builder_.CreateSub(scalar(a, row), scalar(b, row));
    return builder_.CreateICmpUGT(gap, ConstantInt::get(gap->getType(), std::abs(span)));
  }
  Value* same = compare.isEquality() ? builder_.CreateAnd({same_at_both_ends(CmpInst::ICMP_ULT),
                                                           same_at_both_ends(CmpInst::ICMP_UGT)})
                                     : same_at_both_ends(compare.getPredicate());
  return builder_.CreateAnd(
      {same, test_no_wrap(a, row, compare.isSigned()), test_no_wrap(b, row, compare.isSigned())});
}

Value* vectorizer::test_guard(Instruction& instruction, unsigned row) {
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
    Value* chooses_first = scalar(instruction.getOperand(0), row);
    return moving.getOperandNo() == 1 ? chooses_first : builder_.CreateNot(chooses_first);
  }
  const bool is_signed = reads_signed(instruction, shapes_[moving]);
  if (condition == guard::no_wrap) {
    return test_no_wrap(moving, row, is_signed);
  }

  Value* first = scalar(moving, row);
  Value* last = last_in_row(moving, row);
  Value* other = scalar(instruction.getOperand(1 - moving.getOperandNo()), row);
  Value* result = scalar(&instruction, row);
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
         builder_.CreateICmpEQ(result, insert_copy(instruction, {last, other}))});
  }
  Value* remainder = condition == guard::same_period
                         ? result
                         : builder_.CreateSub(first, builder_.CreateMul(result, other));
  return builder_.CreateAnd(
      {builder_.CreateIsNotNeg(builder_.CreateOr({first, last, other})),
       builder_.CreateICmpULT(advance(remainder, stride * (lanes_.width - 1)), other)});
}

} // namespace kiln::jit::cpu
