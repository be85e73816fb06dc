// Holds each __bf16 in an integer, and computes with it in float. No target has the type.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

bool is_bfloat(const Value* value) { return value->getType()->getScalarType()->isBFloatTy(); }

bool involves_bfloat(const Instruction& instruction) {
  return is_bfloat(&instruction) || llvm::any_of(instruction.operand_values(), is_bfloat);
}

/// The type with the lanes of `value`, and elements of type `element`.
llvm::Type* shaped(const Value* value, llvm::Type* element) {
  return value->getType()->getWithNewType(element);
}

Value* widen(builder_type& builder, Value* value) {
  Value* bits =
      builder.CreateZExt(builder.CreateBitCast(value, shaped(value, builder.getInt16Ty())),
                         shaped(value, builder.getInt32Ty()));
  return builder.CreateBitCast(builder.CreateShl(bits, 16), shaped(value, builder.getFloatTy()));
}

/// Converts to float, with the last bit set if that is inexact. Rounding again is then right.
Value* round_to_odd(builder_type& builder, Value* value, bool is_signed) {
  llvm::Type* type = value->getType();
  llvm::Type* real = shaped(value, builder.getFloatTy());
  if (type->isIntOrIntVectorTy()) {
    // Bits beyond the first 24 count only as a whole.
    Value* is_negative = is_signed
                             ? builder.CreateIsNeg(value)
                             : llvm::ConstantInt::getFalse(shaped(value, builder.getInt1Ty()));
    Value* size = builder.CreateSelect(is_negative, builder.CreateNeg(value), value);
    if (const unsigned width = type->getScalarSizeInBits(); width > 24) {
      Value* zeros = builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, size, builder.getFalse());
      Value* extra = builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat,
                                                   llvm::ConstantInt::get(type, width - 24), zeros);
      Value* kept = builder.CreateLShr(size, extra);
      Value* is_inexact = builder.CreateICmpNE(builder.CreateShl(kept, extra), size);
      size = builder.CreateShl(builder.CreateOr(kept, builder.CreateZExt(is_inexact, type)), extra);
    }
    Value* result = builder.CreateUIToFP(size, real);
    return builder.CreateSelect(is_negative, builder.CreateFNeg(result), result);
  }
  Value* near = builder.CreateFPCast(value, real);
  if (type->getScalarSizeInBits() <= 32) {
    return near;
  }
  llvm::Type* word = shaped(value, builder.getInt32Ty());
  Value* back =
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, builder.CreateFPExt(near, type));
  Value* exact = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  Value* bits = builder.CreateSub(builder.CreateBitCast(near, word),
                                  builder.CreateZExt(builder.CreateFCmpOGT(back, exact), word));
  return builder.CreateBitCast(
      builder.CreateOr(bits, builder.CreateZExt(builder.CreateFCmpONE(back, exact), word)), real);
}

/// From float, to nearest even.
Value* narrow(builder_type& builder, Value* value) {
  llvm::Type* word = shaped(value, builder.getInt32Ty());
  const auto number = [&](std::uint32_t bits) { return llvm::ConstantInt::get(word, bits); };
  Value* bits = builder.CreateBitCast(value, word);
  Value* rounded = builder.CreateAdd(builder.CreateAdd(bits, number(0x7fff)),
                                     builder.CreateAnd(builder.CreateLShr(bits, 16), 1));
  Value* is_nan = builder.CreateICmpUGT(builder.CreateAnd(bits, 0x7fffffff), number(0x7f800000));
  bits = builder.CreateSelect(is_nan, builder.CreateOr(bits, 0x400000), rounded);
  return builder.CreateBitCast(
      builder.CreateTrunc(builder.CreateLShr(bits, 16), shaped(value, builder.getInt16Ty())),
      shaped(value, builder.getBFloatTy()));
}

/// The same in float. Null for an instruction that only moves bits.
Value* compute_in_float(Instruction& old) {
  builder_type builder(&old);
  const auto wide = [&](Value* value) { return is_bfloat(value) ? widen(builder, value) : value; };
  Value* value = nullptr;
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&old)) {
    if (llvm::isa<llvm::BitCastInst>(cast)) {
      return nullptr;
    }
    Value* source = wide(old.getOperand(0));
    value = is_bfloat(&old) ? round_to_odd(builder, source, llvm::isa<llvm::SIToFPInst>(cast))
                            : builder.CreateCast(cast->getOpcode(), source, old.getType());
  } else if (const auto* test = llvm::dyn_cast<llvm::FCmpInst>(&old)) {
    value =
        builder.CreateFCmp(test->getPredicate(), wide(old.getOperand(0)), wide(old.getOperand(1)));
  } else if (old.isUnaryOp() || old.isBinaryOp()) {
    value = builder.CreateNAryOp(old.getOpcode(),
                                 llvm::to_vector(llvm::map_range(old.operand_values(), wide)));
  } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&old)) {
    value = builder.CreateIntrinsic(
        is_bfloat(call) ? shaped(call, builder.getFloatTy()) : call->getType(),
        call->getIntrinsicID(), llvm::to_vector(llvm::map_range(call->args(), wide)));
  }
  return value != nullptr && is_bfloat(&old) ? narrow(builder, value) : value;
}

} // namespace

llvm::Error lower_bfloat(compilation& work) {
  if (llvm::none_of(llvm::instructions(work.kernel()), involves_bfloat)) {
    return llvm::Error::success();
  }
  for (Instruction* instruction : all_of_kind(work.kernel())) {
    if (Value* value = involves_bfloat(*instruction) ? compute_in_float(*instruction) : nullptr) {
      replace_call(instruction, value);
    }
  }
  // What is left only moves bits, unless it is a call that will be refused or an atomic.
  const auto pins_the_type = [](const Instruction& next) {
    return involves_bfloat(next) && llvm::isa<llvm::CallInst, llvm::AtomicRMWInst,
                                              llvm::InsertValueInst, llvm::ExtractValueInst>(next);
  };
  if (llvm::any_of(llvm::instructions(work.kernel()), pins_the_type)) {
    return llvm::Error::success();
  }
  llvm::Type* bits = llvm::Type::getInt16Ty(work.context);
  for (Instruction& instruction : llvm::instructions(work.kernel())) {
    for (llvm::Use& operand : instruction.operands()) {
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
          constant && is_bfloat(constant)) {
        operand.set(llvm::ConstantExpr::getBitCast(constant, shaped(constant, bits)));
      }
    }
    if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        address != nullptr && address->getSourceElementType()->isBFloatTy()) {
      address->setSourceElementType(bits);
      address->setResultElementType(bits);
    }
    if (is_bfloat(&instruction)) {
      instruction.clearSubclassOptionalData();
      instruction.mutateType(shaped(&instruction, bits));
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
