// Computes the bases of strided values, and records whether their guesses hold.
#include "jit/targets/cpu/vector/strided.hpp"

#include "jit/targets/cpu/vector/arithmetic.hpp"
#include "jit/targets/cpu/vector/guards.hpp"

#include <llvm/Analysis/ValueTracking.h>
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

class strided_writer : vector_writer {
public:
  explicit strided_writer(lane_values& values) : vector_writer(values) {}

  void emit_strided(Instruction& instruction, BasicBlock* declined) {
    const shape form = shapes_[&instruction];
    const bool rows_differ =
        any_of(instruction.operand_values(), [&](Value* each) { return !shapes_[each].same_rows; });
    value_list bases;
    for (unsigned row = 0; row < (rows_differ ? lanes_.rows : 1); ++row) {
      bases.push_back(emit_base(instruction, row));
    }
    values_.set_bases(&instruction, bases);
    const bool is_speculated = shapes_.is_speculated(instruction);
    if (!form.is_guarded && !is_speculated) {
      return;
    }

    Value* holds = builder_.getTrue();
    for (const auto [row, base] : enumerate(bases)) {
      holds = builder_.CreateAnd(holds, test_guard(values_, instruction, row));
      if (form.same_rows && row != 0) {
        holds = builder_.CreateAnd(holds, are_identical(builder_, base, bases.front()));
      }
    }
    for (const Value* each : instruction.operand_values()) {
      if (Value* inherited = values_.guess_about(each).holds) {
        holds = builder_.CreateAnd(holds, inherited);
      }
    }
    if (!is_speculated) {
      record_guess(instruction, holds);
      return;
    }
    BasicBlock* confirmed = builder_.new_block("confirmed");
    builder_.CreateCondBr(builder_.CreateFreeze(holds), confirmed, declined,
                          builder_.guess_weights());
    builder_.SetInsertPoint(confirmed);
    if (form.same_rows) {
      values_.set_bases(&instruction, {bases.front()});
    }
  }

  Value* emit_base(Instruction& instruction, unsigned row) {
    value_list operands;
    for (Value* each : instruction.operand_values()) {
      operands.push_back(values_.scalar(each, row));
    }
    const shape form = shapes_[&instruction];
    const guard condition = shapes_.guard_of(instruction);
    const auto one = [&] { return ConstantInt::get(instruction.getType(), 1); };
    if (instruction.isIntDivRem() && condition != guard::none) {
      // The guard fails unless the divisor is positive.
      operands[1] = builder_.CreateBinaryIntrinsic(Intrinsic::smax, operands[1], one());
    } else if (builder_.mask != nullptr && !form.same_rows &&
               !isSafeToSpeculativelyExecute(&instruction) &&
               (instruction.isIntDivRem() || isa<LoadInst>(instruction))) {
      Value* is_active = builder_.CreateOrReduce(builder_.row_of(builder_.mask, row));
      Value* harmless = instruction.isIntDivRem()
                            ? static_cast<Value*>(one())
                            : builder_.argument(item_argument::private_memory);
      operands.back() = builder_.CreateSelect(is_active, operands.back(), harmless);
    }
    if (form.stride == 0) {
      return builder_.insert_copy(instruction, operands);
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
    // `zext nneg` is poison in a lane below zero, which is fine while that lane leaves it unused.
    // The base may come from such a lane, so it keeps its sign.
    const auto compute = [&] {
      return isa<ZExtInst>(instruction) &&
                     reads_signed(instruction, shapes_[instruction.getOperand(0)])
                 ? builder_.CreateSExt(operands[0], instruction.getType(), instruction.getName())
                 : builder_.insert_copy(instruction, operands);
    };
    if (builder_.mask == nullptr || condition != guard::none ||
        !isa<SExtInst, ZExtInst, LShrOperator, AShrOperator>(instruction)) {
      return compute();
    }
    // Only the active lanes are known not to wrap round, so go by way of the first of them.
    Value* first = builder_.CreateBinaryIntrinsic(
        Intrinsic::cttz, builder_.mask_bits(lanes_that_use_base(form, row)), builder_.getFalse());
    const auto distance = [&](Value* value) {
      return builder_.CreateMul(builder_.CreateZExtOrTrunc(first, value->getType()),
                                ConstantInt::getSigned(value->getType(), shapes_[value].stride));
    };
    operands[0] = builder_.CreateAdd(operands[0], distance(instruction.getOperand(0)));
    Value* at_first = compute();
    return builder_.CreateSub(at_first, distance(&instruction));
  }

private:
  /// A base that all rows share serves a lane that is active in any of them.
  Value* lanes_that_use_base(const shape& form, unsigned row) {
    Value* active = builder_.row_of(builder_.mask, row);
    for (unsigned other = 0; form.same_rows && other < lanes_.rows; ++other) {
      active = builder_.CreateOr(active, builder_.row_of(builder_.mask, other));
    }
    return active;
  }

  void record_guess(Instruction& instruction, Value* holds) {
    // Longer than usual index arithmetic. The ring of bench/latency/large_kernels.cpp compiles more
    // slowly with half as much or twice as much.
    constexpr unsigned longest_repeated = 16;
    guess made{holds, shapes_.guard_of(instruction) > guard::no_wrap, false, 1};
    for (const Value* each : instruction.operand_values()) {
      const guess inherited = values_.guess_about(each);
      made.is_doubtful |= inherited.is_doubtful;
      made.is_in_long_chain |= inherited.is_in_long_chain;
      made.length += inherited.length;
    }
    if (made.length > longest_repeated && is_lane_type(instruction.getType())) {
      made.is_in_long_chain = true;
      made.length = 0;
      made.holds = builder_.CreateFreeze(holds);
      made.otherwise = values_.choose(
          made.holds, [&] { return PoisonValue::get(builder_.wide_type(instruction.getType())); },
          [&] { return widen(values_, instruction); });
    }
    values_.set_guess(&instruction, made);
  }
};

} // namespace

void emit_strided(lane_values& values, Instruction& instruction, BasicBlock* declined) {
  strided_writer(values).emit_strided(instruction, declined);
}

void emit_once(lane_values& values, Instruction& instruction) {
  strided_writer(values).emit_base(instruction, 0);
}

} // namespace kiln::jit::cpu
