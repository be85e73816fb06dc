// Gives each instruction that computes a varying value its vector form.
#include "jit/math/math.hpp"
#include "jit/targets/cpu/vectorizer.hpp"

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

} // namespace

void vectorizer::emit(Instruction& instruction) {
  const auto is_uniform = [&](const Value* each) { return shapes_[each].is_uniform(); };
  if (collective_of(instruction) != collective::none) {
    emit_collective(cast<CallInst>(instruction));
  } else if (is_every_lane_call(&instruction)) {
    Value* all = test_every_lane(instruction.getOperand(0));
    bases_[&instruction] = {all};
  } else if (const access_group* group = group_of_.lookup(&instruction)) {
    if (isa<LoadInst>(instruction) && &instruction == group->members.front().access) {
      load_group(*group);
    } else if (isa<StoreInst>(instruction) && &instruction == group->members.back().access) {
      store_group(*group);
    }
  } else if (!instruction.getType()->isVoidTy()) {
    if (shapes_[&instruction].is_strided) {
      emit_strided(instruction);
    } else {
      Value* wide = widen(instruction);
      vectors_[&instruction] = wide;
    }
  } else if (all_of(instruction.operand_values(), is_uniform)) {
    // Stores, copies and fences give the same result however often they are repeated.
    emit_base(instruction, 0);
  } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    widen_store(*store);
  } else {
    replicate(instruction);
  }
}

Value* vectorizer::widen(Instruction& instruction) {
  const IRBuilderBase::FastMathFlagGuard restore(builder_);
  builder_.setFastMathFlags(flags_of(instruction));
  if (isa<ExtractValueInst, InsertValueInst, ExtractElementInst, InsertElementInst>(instruction)) {
    return widen_member_access(instruction);
  }
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    return widen_call(*call);
  }
  const auto has_lanes = [](const Value* each) { return is_lane_type(each->getType()); };
  if (!has_lanes(&instruction) || !all_of(instruction.operand_values(), has_lanes)) {
    return replicate(instruction);
  }
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return widen_load(*load);
  }
  if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction)) {
    return widen_atomic(*atomic);
  }
  if (auto* binary = dyn_cast<BinaryOperator>(&instruction)) {
    return binary->isIntDivRem() ? widen_division(*binary) : widen_binary(*binary);
  }
  if (!isa<CastInst, CmpInst, SelectInst, GetElementPtrInst, UnaryOperator, FreezeInst>(
          instruction)) {
    return replicate(instruction);
  }

  value_list operands;
  for (const Use& each : instruction.operands()) {
    const bool may_be_scalar = isa<GetElementPtrInst>(instruction) ||
                               (isa<SelectInst>(instruction) && each.getOperandNo() == 0);
    operands.push_back(may_be_scalar ? operand(each) : vector(each));
  }
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    return builder_.CreateGEP(address->getSourceElementType(), operands.front(),
                              ArrayRef(operands).drop_front());
  }
  if (const auto* compare = dyn_cast<CmpInst>(&instruction)) {
    return builder_.CreateCmp(compare->getPredicate(), operands[0], operands[1]);
  }
  if (const auto* conversion = dyn_cast<CastInst>(&instruction)) {
    // Processors convert signed numbers more cheaply.
    const bool is_signed = isa<UIToFPInst>(conversion) && conversion->hasNonNeg();
    return builder_.CreateCast(is_signed ? Instruction::SIToFP : conversion->getOpcode(),
                               operands[0], wide_type(instruction.getType()));
  }
  if (isa<SelectInst>(instruction)) {
    return builder_.CreateSelect(operands[0], operands[1], operands[2]);
  }
  return isa<FreezeInst>(instruction) ? builder_.CreateFreeze(operands[0])
                                      : builder_.CreateFNeg(operands[0]);
}

Value* vectorizer::widen_binary(BinaryOperator& operation) {
  // The low bits of an id are a constant for each lane, which makes shuffles constant too.
  Value* id = operation.getOperand(0);
  const auto* bits = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (operation.getOpcode() == Instruction::And && bits != nullptr && shapes_[id].is_exact() &&
      shapes_[id].same_rows) {
    const KnownBits base = computeKnownBits(scalar(id), layout_);
    if ((base.Zero | base.One).countr_one() >= bits->getValue().getActiveBits()) {
      Constant* offsets = steps(id->getType(), shapes_[id].stride);
      Value* row = builder_.CreateAdd(offsets, ConstantInt::get(offsets->getType(), base.One));
      return join(value_list(lanes_.rows, builder_.CreateAnd(row, bits->getValue())));
    }
  }
  Value* left = vector(id);
  return builder_.CreateBinOp(operation.getOpcode(), left, vector(operation.getOperand(1)));
}

Value* vectorizer::widen_division(BinaryOperator& division) {
  Value* dividend = vector(division.getOperand(0));
  Value* divisor = vector(division.getOperand(1));
  if (isSafeToSpeculativelyExecute(&division)) {
    return builder_.CreateBinOp(division.getOpcode(), dividend, divisor);
  }
  const bool is_signed = reads_signed(division, {});
  if (division.getType()->getIntegerBitWidth() > 32) {
    return builder_.CreateBinOp(division.getOpcode(), dividend,
                                blend(mask_, divisor, ConstantInt::get(divisor->getType(), 1)));
  }
  // No vector unit divides integers. A double's quotient never rounds across a whole number,
  // because 32-bit operands keep it at least 2^-32 of its size away from one.
  Type* real = wide_type(builder_.getDoubleTy());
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

Value* vectorizer::widen_member_access(Instruction& access) {
  SmallVector<unsigned> path;
  if (const auto* extract = dyn_cast<ExtractValueInst>(&access)) {
    append_range(path, extract->getIndices());
  } else if (const auto* insert = dyn_cast<InsertValueInst>(&access)) {
    append_range(path, insert->getIndices());
  } else {
    const auto* index = dyn_cast<ConstantInt>(access.getOperand(access.getNumOperands() - 1));
    const auto* type = cast<FixedVectorType>(access.getOperand(0)->getType());
    if (index == nullptr || index->uge(type->getNumElements())) {
      return replicate(access);
    }
    path.push_back(index->getZExtValue());
  }
  Value* whole = vector(access.getOperand(0));
  return isa<ExtractValueInst, ExtractElementInst>(access)
             ? builder_.CreateExtractValue(whole, path)
             : builder_.CreateInsertValue(whole, vector(access.getOperand(1)), path);
}

Value* vectorizer::widen_call(CallInst& call) {
  Function& callee = *call.getCalledFunction();
  const auto has_lanes = [](const Value* each) { return is_lane_type(each->getType()); };
  if (!has_lanes(&call) || !all_of(call.args(), has_lanes)) {
    return replicate(call);
  }
  value_list arguments;
  if (is_math_function(callee)) {
    // Whatever an inactive lane holds must not send the routine down a slow path.
    for (Value* each : call.args()) {
      Value* wide = vector(each);
      arguments.push_back(each->getType()->isFloatingPointTy()
                              ? blend(mask_, wide, ConstantFP::get(wide->getType(), 0.5))
                              : wide);
    }
    return emit_vector_math(work_, builder_, callee, arguments);
  }
  const Intrinsic::ID id = callee.getIntrinsicID();
  if (!isTriviallyVectorizable(id)) {
    return replicate(call);
  }
  SmallVector<Type*> overloads;
  if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1)) {
    overloads.push_back(wide_type(call.getType()));
  }
  for (const auto [position, each] : enumerate(call.args())) {
    const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, position);
    if (stays_scalar && !shapes_[each].is_uniform()) {
      return replicate(call);
    }
    arguments.push_back(stays_scalar ? scalar(each) : vector(each));
    if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(position))) {
      overloads.push_back(arguments.back()->getType());
    }
  }
  return builder_.CreateCall(Intrinsic::getDeclaration(output_.getParent(), id, overloads),
                             arguments);
}

/// The bundle is one sub-group, whose lanes are always in step.
void vectorizer::emit_collective(CallInst& call) {
  const collective kind = collective_of(call);
  if (kind == collective::sub_group_barrier) {
    return;
  }
  Value* value = call.getArgOperand(0);
  if (kind == collective::ballot) {
    Value* votes = builder_.CreateLogicalAnd(explicit_mask(mask_), vector(value));
    bases_[&call] = {mask_bits(votes)};
    return;
  }
  if (shapes_[value].is_uniform()) {
    Value* same = scalar(value);
    bases_[&call] = {same};
    return;
  }
  // Any lane may be asked for, including one that holds poison.
  Value* values = builder_.CreateFreeze(vector(value));
  Value* sources = builder_.CreateAnd(operand(call.getArgOperand(1)), lanes_.width - 1);
  if (shapes_[&call].is_uniform()) {
    bases_[&call] = {builder_.CreateExtractElement(values, sources)};
    return;
  }
  Value* result = PoisonValue::get(values->getType());
  for (unsigned index = 0; index < lanes_.width; ++index) {
    Value* source = builder_.CreateExtractElement(sources, index);
    result =
        builder_.CreateInsertElement(result, builder_.CreateExtractElement(values, source), index);
  }
  vectors_[&call] = result;
}

} // namespace kiln::jit::cpu
