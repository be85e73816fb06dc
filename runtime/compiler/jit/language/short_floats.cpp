// Holds each 16-bit float that the target lacks in an integer, and computes with it in float.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;
using builder_type = llvm::IRBuilder<>;

/// The type with the lanes of `value`, and elements of type `element`.
llvm::Type* shaped(const Value* value, llvm::Type* element) {
  return value->getType()->getWithNewType(element);
}

Value* number(const Value* like, std::uint32_t bits) {
  return llvm::ConstantInt::get(like->getType(), bits);
}

Value* as_float(builder_type& builder, Value* bits) {
  return builder.CreateBitCast(bits, shaped(bits, builder.getFloatTy()));
}

/// Adds what makes dropping the last `dropped` bits round to nearest even, and drops them.
Value* round_off(builder_type& builder, Value* bits, unsigned dropped) {
  Value* is_odd = builder.CreateAnd(builder.CreateLShr(bits, dropped), 1);
  Value* nearly_half = number(bits, (1U << (dropped - 1)) - 1);
  return builder.CreateLShr(builder.CreateAdd(builder.CreateAdd(bits, nearly_half), is_odd),
                            dropped);
}

constexpr std::uint32_t float_infinity = 0x7f800000;
constexpr std::uint32_t float_quiet_bit = 0x400000;

Value* from_bfloat(builder_type& builder, Value* bits) { return builder.CreateShl(bits, 16); }

Value* to_bfloat(builder_type& builder, Value* bits) {
  Value* is_nan =
      builder.CreateICmpUGT(builder.CreateAnd(bits, 0x7fffffff), number(bits, float_infinity));
  Value* nan = builder.CreateLShr(builder.CreateOr(bits, float_quiet_bit), 16);
  return builder.CreateSelect(is_nan, nan, round_off(builder, bits, 16));
}

// A half has 13 bits fewer than a float, and an exponent whose bias is 112 less.
constexpr unsigned half_shift = 13;
constexpr std::uint32_t half_rebias = 112U << 23;
constexpr std::uint32_t half_infinity = 0x7c00;
constexpr std::uint32_t least_normal_half = 0x400;

Value* from_half(builder_type& builder, Value* bits) {
  Value* size = builder.CreateAnd(bits, 0x7fff);
  Value* moved = builder.CreateShl(size, half_shift);
  Value* steps = builder.CreateSIToFP(size, shaped(bits, builder.getFloatTy()));
  Value* subnormal = builder.CreateFMul(steps, llvm::ConstantFP::get(steps->getType(), 0x1p-24));
  Value* result = builder.CreateAdd(moved, number(bits, half_rebias));
  Value* is_special = builder.CreateICmpUGE(size, number(bits, half_infinity));
  result = builder.CreateSelect(is_special, builder.CreateOr(moved, float_infinity), result);
  Value* is_small = builder.CreateICmpULT(size, number(bits, least_normal_half));
  result =
      builder.CreateSelect(is_small, builder.CreateBitCast(subnormal, bits->getType()), result);
  return builder.CreateOr(result, builder.CreateShl(builder.CreateAnd(bits, 0x8000), 16));
}

/// A float of the same class: with no change of bias, a subnormal number stays one.
Value* like_half(builder_type& builder, Value* bits) {
  Value* size = builder.CreateAnd(bits, 0x7fff);
  Value* moved = builder.CreateOr(builder.CreateShl(size, half_shift),
                                  builder.CreateShl(builder.CreateAnd(bits, 0x8000), 16));
  return builder.CreateSelect(builder.CreateICmpUGE(size, number(bits, half_infinity)),
                              builder.CreateOr(moved, float_infinity), moved);
}

Value* to_half(builder_type& builder, Value* bits) {
  const auto as_half = [&](std::uint32_t half) {
    return number(bits, (half << half_shift) + half_rebias);
  };
  Value* size = builder.CreateAnd(bits, 0x7fffffff);
  Value* result =
      round_off(builder, builder.CreateSub(size, number(bits, half_rebias)), half_shift);
  // The last place of 0.5 is the least half, so the sum does the rounding.
  Value* real = as_float(builder, size);
  Value* sum = builder.CreateFAdd(real, llvm::ConstantFP::get(real->getType(), 0.5));
  Value* subnormal = builder.CreateAnd(builder.CreateBitCast(sum, bits->getType()), 0x7fff);
  result = builder.CreateSelect(builder.CreateICmpULT(size, as_half(least_normal_half)), subnormal,
                                result);
  result = builder.CreateSelect(builder.CreateICmpUGE(size, as_half(half_infinity)),
                                number(bits, half_infinity), result);
  Value* nan = builder.CreateAnd(
      builder.CreateLShr(builder.CreateOr(size, float_quiet_bit), half_shift), 0x7fff);
  result =
      builder.CreateSelect(builder.CreateICmpUGT(size, number(bits, float_infinity)), nan, result);
  return builder.CreateOr(result, builder.CreateAnd(builder.CreateLShr(bits, 16), 0x8000));
}

Value* convert_from_half(builder_type& builder, Value* bits) {
  Value* half = builder.CreateBitCast(builder.CreateTrunc(bits, shaped(bits, builder.getInt16Ty())),
                                      shaped(bits, builder.getHalfTy()));
  return builder.CreateBitCast(builder.CreateFPExt(half, shaped(bits, builder.getFloatTy())),
                               bits->getType());
}

Value* convert_to_half(builder_type& builder, Value* bits) {
  Value* half = builder.CreateFPTrunc(as_float(builder, bits), shaped(bits, builder.getHalfTy()));
  return builder.CreateZExt(builder.CreateBitCast(half, shaped(bits, builder.getInt16Ty())),
                            bits->getType());
}

/// Once the kernel's own conversions are gone, whether it is one of those two functions' steps.
bool is_conversion(const Instruction& instruction) {
  return llvm::isa<llvm::FPTruncInst, llvm::FPExtInst>(instruction) ||
         (instruction.hasOneUse() && llvm::isa<llvm::FPExtInst>(instruction.user_back()));
}

struct short_format {
  llvm::Type* type;
  /// Between its bits and a float's, both in 32-bit integers. Narrowing rounds to nearest even.
  Value* (*widen_bits)(builder_type&, Value*);
  Value* (*narrow_bits)(builder_type&, Value*);
  Value* (*same_class_bits)(builder_type&, Value*);

  bool holds(const Value* value) const { return value->getType()->getScalarType() == type; }
  bool is_in(const Instruction& instruction) const {
    return holds(&instruction) || llvm::any_of(instruction.operand_values(),
                                               [&](const Value* each) { return holds(each); });
  }

  Value* widen(builder_type& builder, Value* value) const {
    Value* bits = builder.CreateBitCast(value, shaped(value, builder.getInt16Ty()));
    return as_float(builder, widen_bits(builder, builder.CreateZExt(
                                                     bits, shaped(value, builder.getInt32Ty()))));
  }
  Value* narrow(builder_type& builder, Value* value) const {
    Value* bits =
        narrow_bits(builder, builder.CreateBitCast(value, shaped(value, builder.getInt32Ty())));
    return builder.CreateBitCast(builder.CreateTrunc(bits, shaped(value, builder.getInt16Ty())),
                                 shaped(value, type));
  }
};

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

Value* bits_of(builder_type& builder, Value* value) {
  return builder.CreateBitCast(value, shaped(value, builder.getInt16Ty()));
}

/// What a conversion to float would spoil: a NaN's bits, and whether a number is subnormal. Null
/// for any other instruction.
Value* compute_on_bits(Instruction& old, const short_format& format) {
  namespace intrinsic = llvm::Intrinsic;
  constexpr std::uint64_t sign = 0x8000;
  builder_type builder(&old);
  const auto operand = [&](unsigned index) { return bits_of(builder, old.getOperand(index)); };
  if (old.getOpcode() == Instruction::FNeg) {
    return builder.CreateBitCast(builder.CreateXor(operand(0), sign), old.getType());
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&old);
  switch (call != nullptr ? call->getIntrinsicID() : intrinsic::not_intrinsic) {
  case intrinsic::fabs:
    return builder.CreateBitCast(builder.CreateAnd(operand(0), sign - 1), old.getType());
  case intrinsic::copysign: {
    Value* size = builder.CreateAnd(operand(0), sign - 1);
    return builder.CreateBitCast(builder.CreateOr(builder.CreateAnd(operand(1), sign), size),
                                 old.getType());
  }
  case intrinsic::is_fpclass: {
    Value* bits = builder.CreateZExt(operand(0), shaped(&old, builder.getInt32Ty()));
    return builder.createIsFPClass(as_float(builder, format.same_class_bits(builder, bits)),
                                   constant_argument(*call, 1));
  }
  default:
    return nullptr;
  }
}

/// The same in float. Null for an instruction that only moves bits.
Value* compute_in_float(Instruction& old, const short_format& format) {
  if (Value* exact = compute_on_bits(old, format)) {
    return exact;
  }
  builder_type builder(&old);
  const auto wide = [&](Value* value) {
    return format.holds(value) ? format.widen(builder, value) : value;
  };
  Value* value = nullptr;
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&old)) {
    if (llvm::isa<llvm::BitCastInst>(cast)) {
      return nullptr;
    }
    Value* source = wide(old.getOperand(0));
    if (!format.holds(&old)) {
      value = builder.CreateCast(cast->getOpcode(), source, old.getType());
    } else if (format.type->isHalfTy() && source->getType()->isIntOrIntVectorTy()) {
      // An integer that a float must round is too large for a half anyway.
      value = builder.CreateCast(cast->getOpcode(), source, shaped(source, builder.getFloatTy()));
    } else {
      value = round_to_odd(builder, source, llvm::isa<llvm::SIToFPInst>(cast));
    }
  } else if (const auto* test = llvm::dyn_cast<llvm::FCmpInst>(&old)) {
    value =
        builder.CreateFCmp(test->getPredicate(), wide(old.getOperand(0)), wide(old.getOperand(1)));
  } else if (old.isUnaryOp() || old.isBinaryOp()) {
    value = builder.CreateNAryOp(old.getOpcode(),
                                 llvm::to_vector(llvm::map_range(old.operand_values(), wide)));
  } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&old)) {
    value = builder.CreateIntrinsic(
        format.holds(call) ? shaped(call, builder.getFloatTy()) : call->getType(),
        call->getIntrinsicID(), llvm::to_vector(llvm::map_range(call->args(), wide)));
  }
  return value != nullptr && format.holds(&old) ? format.narrow(builder, value) : value;
}

bool contains(const llvm::Type* whole, const llvm::Type* part) {
  return whole == part ||
         llvm::any_of(whole->subtypes(), [&](llvm::Type* each) { return contains(each, part); });
}

void lower(llvm::Function& kernel, const short_format& format) {
  // When a variable is split up, the parts that are only copied take their types from it.
  for (llvm::AllocaInst* variable : all_of_kind<llvm::AllocaInst>(kernel)) {
    if (llvm::Type* type = variable->getAllocatedType(); contains(type, format.type)) {
      variable->setAllocatedType(
          llvm::ArrayType::get(llvm::Type::getInt8Ty(kernel.getContext()),
                               kernel.getDataLayout().getTypeAllocSize(type)));
    }
  }
  if (llvm::none_of(llvm::instructions(kernel),
                    [&](const Instruction& next) { return format.is_in(next); })) {
    return;
  }
  for (Instruction* instruction : all_of_kind(kernel)) {
    if (Value* value =
            format.is_in(*instruction) ? compute_in_float(*instruction, format) : nullptr) {
      replace_call(instruction, value);
    }
  }
  // What is left only moves bits, unless it is a call that will be refused or an atomic.
  const auto pins_the_type = [&](const Instruction& next) {
    return format.is_in(next) && llvm::isa<llvm::CallInst, llvm::AtomicRMWInst,
                                           llvm::InsertValueInst, llvm::ExtractValueInst>(next);
  };
  if (llvm::any_of(llvm::instructions(kernel), pins_the_type)) {
    return;
  }
  llvm::Type* bits = llvm::Type::getInt16Ty(kernel.getContext());
  for (Instruction& instruction : llvm::instructions(kernel)) {
    for (llvm::Use& operand : instruction.operands()) {
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
          constant && format.holds(constant)) {
        operand.set(llvm::ConstantExpr::getBitCast(constant, shaped(constant, bits)));
      }
    }
    if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        address != nullptr && address->getSourceElementType() == format.type) {
      address->setSourceElementType(bits);
      address->setResultElementType(bits);
    }
    if (format.holds(&instruction) && !is_conversion(instruction)) {
      instruction.clearSubclassOptionalData();
      instruction.mutateType(shaped(&instruction, bits));
    }
  }
}

} // namespace

llvm::Error lower_short_floats(compilation& work) {
  lower(work.kernel(),
        {llvm::Type::getBFloatTy(work.context), from_bfloat, to_bfloat, from_bfloat});
  if (!work.job.target.has_fp16) {
    lower_halves(work.kernel(), false);
  }
  return llvm::Error::success();
}

void lower_halves(llvm::Function& kernel, bool has_conversions) {
  lower(kernel, {llvm::Type::getHalfTy(kernel.getContext()),
                 has_conversions ? convert_from_half : from_half,
                 has_conversions ? convert_to_half : to_half, like_half});
}

} // namespace kiln::jit
