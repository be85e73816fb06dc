// Rewrites the intrinsics that the translator or a driver may not take.
#include "jit/kernel_ir.hpp"
#include "jit/passes.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>

namespace kiln::jit {
namespace {

namespace intrinsic = llvm::Intrinsic;
using builder_type = llvm::IRBuilder<>;
using llvm::Value;

bool is_allowed(const llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
  case intrinsic::memcpy:
  case intrinsic::ctlz:
  case intrinsic::cttz:
  case intrinsic::ctpop:
    return true;
  default:
    return call.getType()->isFPOrFPVectorTy(); // The maths stage sees to these.
  }
}

Value* min_or_max(builder_type& builder, const llvm::MinMaxIntrinsic& call) {
  return builder.CreateSelect(builder.CreateICmp(call.getPredicate(), call.getLHS(), call.getRHS()),
                              call.getLHS(), call.getRHS());
}

/// The wrapped result, and whether the exact one differs from it.
std::pair<Value*, Value*> checked(builder_type& builder, const llvm::BinaryOpIntrinsic& call) {
  llvm::Type* type = call.getLHS()->getType();
  llvm::Type* wide = builder.getIntNTy(2 * type->getIntegerBitWidth());
  const auto widen = [&](Value* value) {
    return builder.CreateIntCast(value, wide, call.isSigned());
  };
  Value* exact =
      builder.CreateBinOp(call.getBinaryOp(), widen(call.getLHS()), widen(call.getRHS()));
  Value* result = builder.CreateTrunc(exact, type);
  return {result, builder.CreateICmpNE(widen(result), exact)};
}

Value* saturate(builder_type& builder, const llvm::SaturatingInst& call) {
  const auto [result, overflows] = checked(builder, call);
  const unsigned bits = call.getType()->getIntegerBitWidth();
  Value* limit = nullptr;
  if (call.isSigned()) {
    limit = builder.CreateSelect(builder.CreateIsNeg(result),
                                 builder.getInt(llvm::APInt::getSignedMaxValue(bits)),
                                 builder.getInt(llvm::APInt::getSignedMinValue(bits)));
  } else {
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    limit = builder.getInt(adds ? llvm::APInt::getMaxValue(bits) : llvm::APInt::getZero(bits));
  }
  return builder.CreateSelect(overflows, limit, result);
}

Value* funnel_shift(builder_type& builder, const llvm::IntrinsicInst& call) {
  Value* bits = llvm::ConstantInt::get(call.getType(), call.getType()->getScalarSizeInBits());
  Value* amount = builder.CreateURem(call.getArgOperand(2), bits);
  Value* rest = builder.CreateSub(bits, amount);
  const bool is_left = call.getIntrinsicID() == intrinsic::fshl;
  Value* shifted =
      builder.CreateOr(builder.CreateShl(call.getArgOperand(0), is_left ? amount : rest),
                       builder.CreateLShr(call.getArgOperand(1), is_left ? rest : amount));
  return builder.CreateSelect(builder.CreateIsNull(amount), call.getArgOperand(is_left ? 0 : 1),
                              shifted);
}

Value* reverse_pieces(builder_type& builder, Value* value, unsigned piece_bits) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  Value* result = llvm::Constant::getNullValue(value->getType());
  for (unsigned at = 0; at < bits; at += piece_bits) {
    Value* piece = builder.CreateAnd(builder.CreateLShr(value, at), (1U << piece_bits) - 1);
    result = builder.CreateOr(builder.CreateShl(piece, bits - piece_bits - at), result);
  }
  return result;
}

Value* classify(builder_type& builder, Value* number, std::uint64_t classes) {
  const llvm::fltSemantics& format = number->getType()->getScalarType()->getFltSemantics();
  llvm::Type* type = number->getType();
  Value* bits = builder.CreateBitCast(
      number, type->getWithNewType(builder.getIntNTy(type->getScalarSizeInBits())));
  const auto constant = [&](const llvm::APInt& value) {
    return llvm::ConstantInt::get(bits->getType(), value);
  };
  const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
  const llvm::APInt normal = llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt();
  const llvm::APInt quiet = llvm::APFloat::getQNaN(format).bitcastToAPInt();
  const llvm::APInt sign = llvm::APInt::getSignMask(infinity.getBitWidth());
  const llvm::APInt zero = llvm::APInt::getZero(infinity.getBitWidth());

  Value* result = llvm::ConstantInt::getFalse(type->getWithNewType(builder.getInt1Ty()));
  const auto admit = [&](unsigned test, const llvm::APInt& first, const llvm::APInt& end) {
    if ((classes & test) != 0) {
      Value* above_first = builder.CreateSub(bits, constant(first));
      result = builder.CreateOr(builder.CreateICmpULT(above_first, constant(end - first)), result);
    }
  };
  for (const auto& [side, base] : {std::pair(llvm::fcPositive, zero), {llvm::fcNegative, sign}}) {
    admit(side & llvm::fcZero, base, base + 1);
    admit(side & llvm::fcSubnormal, base + 1, base + normal);
    admit(side & llvm::fcNormal, base + normal, base + infinity);
    admit(side & llvm::fcInf, base + infinity, base + infinity + 1);
    admit(llvm::fcSNan, base + infinity + 1, base + quiet);
    admit(llvm::fcQNan, base + quiet, base + sign);
  }
  return result;
}

/// Null if there is no expansion.
Value* expand(builder_type& builder, llvm::IntrinsicInst& call) {
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) {
    return min_or_max(builder, *extreme);
  }
  if (const auto* saturating = llvm::dyn_cast<llvm::SaturatingInst>(&call)) {
    return saturate(builder, *saturating);
  }
  if (const auto* overflowing = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    const auto [result, overflows] = checked(builder, *overflowing);
    Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(call.getType()), result, 0);
    return builder.CreateInsertValue(pair, overflows, 1);
  }
  if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) {
    const auto holds = [&](llvm::CmpInst::Predicate predicate) {
      return builder.CreateZExt(builder.CreateICmp(predicate, order->getLHS(), order->getRHS()),
                                call.getType());
    };
    return builder.CreateSub(holds(order->getGTPredicate()), holds(order->getLTPredicate()));
  }
  Value* first = call.arg_empty() ? nullptr : call.getArgOperand(0);
  switch (call.getIntrinsicID()) {
  case intrinsic::abs:
    return builder.CreateSelect(builder.CreateIsNeg(first), builder.CreateNeg(first), first);
  case intrinsic::fshl:
  case intrinsic::fshr:
    return funnel_shift(builder, call);
  case intrinsic::bswap:
    return reverse_pieces(builder, first, 8);
  case intrinsic::bitreverse:
    return reverse_pieces(builder, first, 1);
  case intrinsic::is_fpclass:
    return classify(builder, first, constant_argument(call, 1));
  case intrinsic::ptrmask:
    return builder.CreateIntToPtr(
        builder.CreateAnd(builder.CreatePtrToInt(first, builder.getInt64Ty()),
                          call.getArgOperand(1)),
        call.getType());
  case intrinsic::ptr_annotation:
  case intrinsic::launder_invariant_group:
  case intrinsic::strip_invariant_group:
    return first;
  case intrinsic::invariant_start:
    return llvm::PoisonValue::get(call.getType());
  default:
    return nullptr;
  }
}

bool is_only_a_hint(const llvm::IntrinsicInst& call) {
  return call.getType()->isVoidTy() &&
         (call.isAssumeLikeIntrinsic() || call.getIntrinsicID() == intrinsic::prefetch);
}

} // namespace

bool may_keep_lanes(const llvm::IntrinsicInst& call) {
  const auto is_like_result = [&](const Value* each) { return each->getType() == call.getType(); };
  return llvm::isa<llvm::MinMaxIntrinsic>(call) ||
         (call.getType()->isFPOrFPVectorTy() && llvm::all_of(call.args(), is_like_result)) ||
         llvm::is_contained({intrinsic::abs, intrinsic::fshl, intrinsic::fshr,
                             intrinsic::is_fpclass, intrinsic::ctlz, intrinsic::cttz,
                             intrinsic::ctpop},
                            call.getIntrinsicID());
}

llvm::Error legalize_operations(compilation& work) {
  const llvm::TargetTransformInfo no_target(work.module->getDataLayout());
  for (llvm::IntrinsicInst* call : all_of_kind<llvm::IntrinsicInst>(work.kernel())) {
    builder_type builder(call);
    if (is_allowed(*call)) {
      continue;
    }
    Value* value = expand(builder, *call);
    if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(call)) {
      llvm::expandMemSetAsLoop(fill);
    } else if (auto* move = llvm::dyn_cast<llvm::MemMoveInst>(call)) {
      llvm::expandMemMoveAsLoop(move, no_target);
    } else if (!is_only_a_hint(*call) && value == nullptr) {
      return unsupported_kernel("it uses '" + call->getCalledOperand()->getName() +
                                "', which has no form in SPIR-V");
    }
    replace_call(call, value);
  }
  return run_kernel_passes(work, "instsimplify,dce");
}

} // namespace kiln::jit
