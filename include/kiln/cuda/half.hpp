// CUDA's `half` and `half2`. Each operation is done in `float`, and rounded once.
#pragma once

#include <kiln/cuda/binary16.hpp>
#include <kiln/cuda/math.hpp>
#include <kiln/cuda/vectors.hpp>

struct __attribute__((annotate("kiln.half"))) __half : kiln_cuda::binary16 {
  using binary16::binary16;
};

struct __attribute__((annotate("kiln.vector"), aligned(4))) __half2 {
  __half2() = default;
  constexpr __half2(__half low, __half high) : x(low), y(high) {}

  __half x, y;
};

using half = __half;
using half2 = __half2;

inline float __half2float(__half x) { return x; }
inline __half __float2half(float x) { return x; }
inline __half __double2half(double x) { return x; }

#define KILN_TO_HALF(mode, name, From)                                                             \
  inline __half __##name##2half_##mode(From x) {                                                   \
    return kiln_cuda::to_real<__half, kiln_cuda::rounding::mode>(static_cast<float>(x));           \
  }
#define KILN_FROM_HALF(mode, name, To)                                                             \
  inline To __half2##name##_##mode(__half x) {                                                     \
    return kiln_cuda::to_integer<To, kiln_cuda::rounding::mode, float>(x);                         \
  }
#define KILN_BOTH_WAYS(name, T)                                                                    \
  KILN_IN_MODES(KILN_TO_HALF, name, T) KILN_IN_MODES(KILN_FROM_HALF, name, T)
KILN_IN_MODES(KILN_TO_HALF, float, float)
KILN_BOTH_WAYS(short, short)
KILN_BOTH_WAYS(ushort, unsigned short)
KILN_BOTH_WAYS(int, int)
KILN_BOTH_WAYS(uint, unsigned)
KILN_BOTH_WAYS(ll, long long)
KILN_BOTH_WAYS(ull, unsigned long long)
KILN_SAME_BITS(half, __half, short, short)
KILN_SAME_BITS(half, __half, ushort, unsigned short)
#undef KILN_BOTH_WAYS
#undef KILN_FROM_HALF
#undef KILN_TO_HALF

inline __half2 make_half2(__half x, __half y) { return {x, y}; }
inline __half2 __halves2half2(__half x, __half y) { return {x, y}; }
inline __half2 __half2half2(__half x) { return {x, x}; }
inline __half2 __float2half2_rn(float x) { return {x, x}; }
inline __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
inline __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half __low2half(__half2 pair) { return pair.x; }
inline __half __high2half(__half2 pair) { return pair.y; }
inline float __low2float(__half2 pair) { return pair.x; }
inline float __high2float(__half2 pair) { return pair.y; }
inline __half2 __low2half2(__half2 pair) { return {pair.x, pair.x}; }
inline __half2 __high2half2(__half2 pair) { return {pair.y, pair.y}; }
inline __half2 __lowhigh2highlow(__half2 pair) { return {pair.y, pair.x}; }
inline __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
inline __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }

// `one` is for a half and `two` for a pair. The formula sees floats.
#define KILN_UNARY(one, two, ...)                                                                  \
  inline __half one(__half x) {                                                                    \
    const float a = x;                                                                             \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  inline __half2 two(__half2 a) { return {one(a.x), one(a.y)}; }
#define KILN_BINARY(Result, one, two, ...)                                                         \
  inline Result one(__half x, __half y) {                                                          \
    const float a = x, b = y;                                                                      \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  inline __half2 two(__half2 a, __half2 b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define KILN_OPERATOR(T, symbol, function)                                                         \
  inline T operator symbol(T a, T b) { return function(a, b); }                                    \
  inline T& operator symbol##=(T & a, T b) { return a = function(a, b); }
#define KILN_ARITHMETIC(symbol, one, two)                                                          \
  KILN_BINARY(__half, one, two, a symbol b)                                                        \
  KILN_BINARY(__half, one##_sat, two##_sat, __saturatef(a symbol b))                               \
  KILN_OPERATOR(__half, symbol, one) KILN_OPERATOR(__half2, symbol, two)
#define KILN_COMPARISON(name, ...)                                                                 \
  KILN_BINARY(bool, __h##name, __h##name##2, __VA_ARGS__)                                          \
  KILN_BINARY(bool, __h##name##u, __h##name##u2, __builtin_isunordered(a, b) || (__VA_ARGS__))     \
  inline bool __hb##name##2(__half2 a, __half2 b) {                                                \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }
#define KILN_LIBRARY(name) KILN_UNARY(h##name, h2##name, name##f(a))

KILN_ARITHMETIC(+, __hadd, __hadd2)
KILN_ARITHMETIC(-, __hsub, __hsub2)
KILN_ARITHMETIC(*, __hmul, __hmul2)
KILN_ARITHMETIC(/, __hdiv, __h2div)
KILN_BINARY(__half, __hmin, __hmin2, fminf(a, b))
KILN_BINARY(__half, __hmax, __hmax2, fmaxf(a, b))
KILN_COMPARISON(eq, a == b)
KILN_COMPARISON(ne, a<b || a> b)
KILN_COMPARISON(lt, a < b)
KILN_COMPARISON(le, a <= b)
KILN_COMPARISON(gt, a > b)
KILN_COMPARISON(ge, a >= b)
KILN_UNARY(__hneg, __hneg2, -a)
KILN_UNARY(__habs, __habs2, fabsf(a))
KILN_UNARY(hrcp, h2rcp, 1 / a)
KILN_LIBRARY(ceil)
KILN_LIBRARY(cos)
KILN_LIBRARY(exp)
KILN_LIBRARY(exp10)
KILN_LIBRARY(exp2)
KILN_LIBRARY(floor)
KILN_LIBRARY(log)
KILN_LIBRARY(log10)
KILN_LIBRARY(log2)
KILN_LIBRARY(rint)
KILN_LIBRARY(rsqrt)
KILN_LIBRARY(sin)
KILN_LIBRARY(sqrt)
KILN_LIBRARY(tanh)
KILN_LIBRARY(trunc)
#undef KILN_LIBRARY
#undef KILN_COMPARISON
#undef KILN_ARITHMETIC
#undef KILN_OPERATOR
#undef KILN_BINARY
#undef KILN_UNARY

/// The product is exact, and the sum's error can be found.
inline __half __hfma(__half a, __half b, __half c) {
#pragma float_control(precise, on)
  const float product = __fmul_rn(a, b);
  const float sum = product + __half2float(c);
  const float part = sum - product;
  const float error = (product - (sum - part)) + (__half2float(c) - part);
  return kiln_cuda::rounded_to_odd(sum, (error < 0) - (error > 0));
}
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

inline bool __hisnan(__half a) { return isnan(__half2float(a)); }
inline int __hisinf(__half a) { return __builtin_isinf_sign(__half2float(a)); }

inline __half operator+(__half a) { return a; }
inline __half operator-(__half a) { return __hneg(a); }
inline __half2 operator-(__half2 a) { return __hneg2(a); }
inline __half& operator++(__half& a) { return a += 1; }
inline __half& operator--(__half& a) { return a -= 1; }
inline bool operator==(__half2 a, __half2 b) { return __hbeq2(a, b); }
