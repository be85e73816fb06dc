// Widens operators, conversions, member accesses and calls.
#include "jit/targets/cpu/vector/arithmetic.hpp"

#include "jit/math/math.hpp"
#include "jit/targets/cpu/math.hpp"
#include "jit/targets/cpu/vector/replicate.hpp"
#include "jit/targets/cpu/vector/wide_integers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// Keeps the flags that allow contraction, and none that make an inactive lane poison.
FastMathFlags flags_of(const Instruction& instruction) {
  FastMathFlags flags =
      isa<FPMathOperator>(instruction) ? instruction.getFastMathFlags() : FastMathFlags();
  flags.setNoNaNs(false);
  flags.setNoInfs(false);
  return flags;
}

class arithmetic_writer : vector_writer {
public:
  explicit arithmetic_writer(lane_values& values) : vector_writer(values) {}

  Value* widen(Instruction& instruction) {
    const IRBuilderBase::FastMathFlagGuard restore(builder_);
    builder_.setFastMathFlags(flags_of(instruction));
    if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst>(
            instruction)) {
      return widen_member_access(instruction);
    }
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      return widen_call(*call);
    }
    if (!has_lane_types(instruction)) {
      return replicate(values_, instruction);
    }
    if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
      return binary->isIntDivRem() ? widen_division(*binary) : widen_binary(*binary);
    }
    if (!isa<CastInst, CmpInst, SelectInst, GetElementPtrInst, UnaryOperator, FreezeInst>(
            instruction)) {
      return replicate(values_, instruction);
    }

    value_list operands;
    for (const Use& each : instruction.operands()) {
      const bool may_be_scalar = isa<GetElementPtrInst>(instruction) ||
                                 (isa<SelectInst>(instruction) && each.getOperandNo() == 0);
      operands.push_back(may_be_scalar ? values_.operand(each) : values_.vector(each));
    }
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
      return builder_.CreateGEP(address->getSourceElementType(), operands.front(),
                                ArrayRef(operands).drop_front());
    }
    if (const auto* compare = dyn_cast<CmpInst>(&instruction)) {
      return builder_.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
    }
    if (const auto* conversion = dyn_cast<CastInst>(&instruction)) {
      if (Value* converted = convert_wide(values_, *conversion, operands[0])) {
        return converted;
      }
      // Processors convert signed numbers more cheaply.
      const bool is_signed = isa<UIToFPInst>(conversion) && conversion->hasNonNeg();
      return builder_.CreateCast(is_signed ? Instruction::SIToFP : conversion->getOpcode(),
                                 operands[0], builder_.wide_type(instruction.getType()));
    }
    if (isa<SelectInst>(instruction)) {
      return builder_.CreateSelect(operands[0], operands[1], operands[2]);
    }
    return isa<FreezeInst>(instruction) ? builder_.CreateFreeze(operands[0])
                                        : builder_.CreateFNeg(operands[0]);
  }

private:
  Value* widen_binary(BinaryOperator& operation) {
    // The low bits of an id are a constant for each lane, which makes shuffles constant too.
    Value* id = operation.getOperand(0);
    const auto* bits = dyn_cast<ConstantInt>(operation.getOperand(1));
    if (operation.getOpcode() == Instruction::And && bits != nullptr && shapes_[id].is_exact() &&
        shapes_[id].same_rows) {
      const KnownBits base = computeKnownBits(values_.scalar(id), layout_);
      if ((base.Zero | base.One).countr_one() >= bits->getValue().getActiveBits()) {
        Constant* offsets = builder_.steps(id->getType(), shapes_[id].stride);
        Value* row = builder_.CreateAdd(offsets, ConstantInt::get(offsets->getType(), base.One));
        return builder_.join(value_list(lanes_.rows, builder_.CreateAnd(row, bits->getValue())));
      }
    }
    Value* left = values_.vector(id);
    return builder_.CreateBinOp(operation.getOpcode(), left,
                                values_.vector(operation.getOperand(1)));
  }

  Value* widen_division(BinaryOperator& division) {
    Value* dividend = values_.vector(division.getOperand(0));
    Value* divisor = values_.vector(division.getOperand(1));
    if (isSafeToSpeculativelyExecute(&division)) {
      return builder_.CreateBinOp(division.getOpcode(), dividend, divisor);
    }
    const bool is_signed = reads_signed(division, {});
    if (division.getType()->getIntegerBitWidth() > 32) {
      divisor = builder_.blend(builder_.mask, divisor, ConstantInt::get(divisor->getType(), 1));
      return division.getType()->isIntegerTy(64) && !shapes_[&division].is_strided
                 ? divide_wide(values_, division, dividend, divisor)
                 : builder_.CreateBinOp(division.getOpcode(), dividend, divisor);
    }
    // No vector unit divides integers. A double's quotient never rounds across a whole number,
    // because 32-bit operands keep it at least 2^-32 of its size away from one.
    Type* real = builder_.wide_type(builder_.getDoubleTy());
    const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
    Value* real_dividend = builder_.CreateCast(to_real, dividend, real);
    Value* quotient = builder_.CreateCast(
        is_signed ? Instruction::FPToSI : Instruction::FPToUI,
        builder_.CreateFDiv(real_dividend, builder_.CreateCast(to_real, divisor, real)),
        dividend->getType());
    return is_contained({Instruction::SDiv, Instruction::UDiv}, division.getOpcode())
               ? quotient
               : builder_.CreateSub(dividend, builder_.CreateMul(quotient, divisor));
  }

  Value* widen_member_access(Instruction& access) {
    SmallVector<unsigned> path;
    if (const auto* extract = dyn_cast<ExtractValueInst>(&access)) {
      append_range(path, extract->getIndices());
    } else if (const auto* insert = dyn_cast<InsertValueInst>(&access)) {
      append_range(path, insert->getIndices());
    } else {
      const auto* index = dyn_cast<ConstantInt>(access.getOperand(access.getNumOperands() - 1));
      const auto* type = cast<FixedVectorType>(access.getOperand(0)->getType());
      if (index == nullptr || index->uge(type->getNumElements())) {
        return replicate(values_, access);
      }
      path.push_back(index->getZExtValue());
    }
    Value* whole = values_.vector(access.getOperand(0));
    return isa<ExtractValueInst, ExtractElementInst>(access)
               ? builder_.CreateExtractValue(whole, path)
               : builder_.CreateInsertValue(whole, values_.vector(access.getOperand(1)), path);
  }

  Value* widen_call(CallInst& call) {
    Function& callee = *call.getCalledFunction();
    const auto has_lanes = [](const Value* each) { return is_lane_type(each->getType()); };
    if (!has_lanes(&call) || !all_of(call.args(), has_lanes)) {
      return replicate(values_, call);
    }
    value_list arguments;
    if (is_math_function(callee)) {
      // Whatever an inactive lane holds must not send the routine down a slow path.
      for (Value* each : call.args()) {
        Value* wide = values_.vector(each);
        arguments.push_back(
            each->getType()->isFloatingPointTy()
                ? builder_.blend(builder_.mask, wide, ConstantFP::get(wide->getType(), 0.5))
                : wide);
      }
      return emit_vector_math(values_.work(), builder_, callee, arguments);
    }
    const Intrinsic::ID id = callee.getIntrinsicID();
    if (!isTriviallyVectorizable(id)) {
      return replicate(values_, call);
    }
    SmallVector<Type*> overloads;
    if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1)) {
      overloads.push_back(builder_.wide_type(call.getType()));
    }
    for (const auto [position, each] : enumerate(call.args())) {
      const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, position);
      if (stays_scalar && !shapes_[each].is_uniform()) {
        return replicate(values_, call);
      }
      arguments.push_back(stays_scalar ? values_.scalar(each) : values_.vector(each));
      if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(position))) {
        overloads.push_back(arguments.back()->getType());
      }
    }
    return builder_.CreateCall(
        Intrinsic::getDeclaration(builder_.output().getParent(), id, overloads), arguments);
  }
};

} // namespace

bool has_lane_types(const Instruction& instruction) {
  const auto has_lanes = [](const Value* each) { return is_lane_type(each->getType()); };
  return has_lanes(&instruction) && all_of(instruction.operand_values(), has_lanes);
}

Value* widen(lane_values& values, Instruction& instruction) {
  return arithmetic_writer(values).widen(instruction);
}

} // namespace kiln::jit::cpu
