// Takes the processor's 14 bits, a register at a time, and refines them by a series.
#include "jit/targets/cpu/reciprocal_root.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

Value* estimate(IRBuilderBase& builder, Value* x) {
  const auto* type = dyn_cast<FixedVectorType>(x->getType());
  if (type == nullptr) {
    return builder.CreateExtractElement(estimate(builder, builder.CreateVectorSplat(1, x)), 0UL);
  }
  // By the element, and for 128, 256 and 512 bits.
  constexpr Intrinsic::ID instructions[2][3] = {
      {Intrinsic::x86_avx512_rsqrt14_ps_128, Intrinsic::x86_avx512_rsqrt14_ps_256,
       Intrinsic::x86_avx512_rsqrt14_ps_512},
      {Intrinsic::x86_avx512_rsqrt14_pd_128, Intrinsic::x86_avx512_rsqrt14_pd_256,
       Intrinsic::x86_avx512_rsqrt14_pd_512}};
  const unsigned lanes = type->getNumElements();
  const unsigned element_bits = type->getScalarSizeInBits();
  const unsigned bits = std::clamp(lanes * element_bits, 128U, 512U);
  const unsigned width = bits / element_bits;
  const unsigned used = std::min(lanes, width);
  SmallVector<Value*> parts;
  for (unsigned first = 0; first < lanes; first += used) {
    SmallVector<int> picked = createSequentialMask(first, used, 0);
    picked.resize(width, static_cast<int>(first));
    Value* part = builder.CreateShuffleVector(x, picked);
    Value* all = ConstantInt::getAllOnesValue(builder.getIntNTy(std::max(width, 8U)));
    part = builder.CreateIntrinsic(instructions[element_bits / 64][Log2_32(bits / 128)], {},
                                   {part, part, all});
    parts.push_back(builder.CreateShuffleVector(part, createSequentialMask(0, used, 0)));
  }
  return parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts);
}

} // namespace

Value* emit_reciprocal_root(IRBuilderBase& builder, Value* x) {
  const IRBuilderBase::FastMathFlagGuard restore(builder);
  builder.clearFastMathFlags();
  Type* type = x->getType();
  const auto number = [&](double value) { return ConstantFP::get(type, value); };
  const auto fma = [&](Value* a, Value* b, Value* c) {
    return builder.CreateIntrinsic(Intrinsic::fma, type, {a, b, c});
  };
  // With e = 1 - x y^2, which is under 2^-13, the result is y (1 + e/2 + 3e^2/8 + ...).
  Value* y = estimate(builder, x);
  Value* e = fma(builder.CreateFNeg(builder.CreateFMul(x, y)), y, number(1));
  Value* series = number(1.0 / 2);
  if (type->getScalarType()->isDoubleTy()) {
    series = fma(e, fma(e, fma(e, number(35.0 / 128), number(5.0 / 16)), number(3.0 / 8)), series);
  }
  // For a zero, an infinity and a NaN, the estimate is exact and `e` is a NaN.
  return builder.CreateSelect(builder.CreateFCmpORD(e, e), fma(builder.CreateFMul(y, series), e, y),
                              y);
}

} // namespace kiln::jit::cpu
