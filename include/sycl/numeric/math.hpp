// The maths functions, with their native and half-precision forms.
#pragma once

#include <sycl/numeric/overloads.hpp>

namespace sycl {

#define KILN_LIBM_FUNCTION(name, signature)                                                        \
  KILN_FLOAT_FUNCTION(name, signature, __builtin_##name##f KILN_MATH_ARGUMENTS_##signature,        \
                      __builtin_##name KILN_MATH_ARGUMENTS_##signature)

namespace detail {

/// The neighbouring float is the same half, so a half cannot be computed as a float here.
inline half next_half(half x, half y) {
  if (!(x < y || x > y)) {
    return x == y ? y : x + y;
  }
  const auto bits = __builtin_bit_cast(std::uint16_t, x);
  const int next = x == 0 ? (y < 0 ? 0x8001 : 1) : bits + ((x < y) == (x > 0) ? 1 : -1);
  return __builtin_bit_cast(half, static_cast<std::uint16_t>(next));
}

/// The product is exact. Rounding the sum to odd keeps the second rounding right.
inline half fused_half(float x, float y, float z) {
  const float product = x * y;
  const float sum = product + z;
  const float part = sum - product;
  const float error = (product - (sum - part)) + (z - part);
  auto bits = __builtin_bit_cast(std::uint32_t, sum);
  if (error < 0 || error > 0) {
    bits = (bits - ((error < 0) != (sum < 0) ? 1 : 0)) | 1;
  }
  return __builtin_bit_cast(float, bits);
}

} // namespace detail

// Defined ahead of the table, whose overload for half then loses to this one.
inline half nextafter(half x, half y) { return detail::next_half(x, y); }
inline half fma(half x, half y, half z) { return detail::fused_half(x, y, z); }

#define KILN_MATH_C(name, signature) KILN_LIBM_FUNCTION(name, signature)
#define KILN_MATH_SYCL(name, signature)                                                            \
  KILN_FLOAT_FUNCTION(name, signature, __kiln_math_##name##_f32 KILN_MATH_ARGUMENTS_##signature,   \
                      __kiln_math_##name##_f64 KILN_MATH_ARGUMENTS_##signature)
#define KILN_NATIVE_FUNCTION(space, name, signature, value)                                        \
  namespace space {                                                                                \
  KILN_OVERLOAD(float, name, signature, float, value)                                              \
  KILN_ELEMENTWISE_WITH(space, name, float)                                                        \
  }
#define KILN_MATH_NATIVE(name, signature)                                                          \
  KILN_NATIVE_FUNCTION(native, name, signature,                                                    \
                       __kiln_math_native_##name##_f32 KILN_MATH_ARGUMENTS_##signature)
#include <kiln/abi/math.def>

KILN_LIBM_FUNCTION(ceil, unary)
KILN_LIBM_FUNCTION(copysign, binary)
KILN_LIBM_FUNCTION(fabs, unary)
KILN_LIBM_FUNCTION(fdim, binary)
KILN_LIBM_FUNCTION(floor, unary)
KILN_LIBM_FUNCTION(fmax, binary)
KILN_LIBM_FUNCTION(fmin, binary)
KILN_LIBM_FUNCTION(logb, unary)
KILN_LIBM_FUNCTION(rint, unary)
KILN_LIBM_FUNCTION(round, unary)
KILN_LIBM_FUNCTION(sqrt, unary)
KILN_LIBM_FUNCTION(trunc, unary)
#undef KILN_LIBM_FUNCTION

KILN_FLOAT_FUNCTION(fma, ternary, __builtin_fmaf(x, y, z), __builtin_fma(x, y, z))
KILN_FLOAT_FORMULA(mad, ternary, (x * y) + z)
KILN_FLOAT_FORMULA(maxmag, binary, fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y))
KILN_FLOAT_FORMULA(minmag, binary, fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y))

KILN_OVERLOAD(int, ilogb, unary, float, __builtin_ilogbf(x))
KILN_OVERLOAD(int, ilogb, unary, double, __builtin_ilogb(x))
KILN_OVERLOAD(int, ilogb, unary, half, __builtin_ilogbf(x))
KILN_ELEMENTWISE(ilogb)

// The code may go into the NaN, and need not.
#define KILN_NAN(T, Code)                                                                          \
  template <typename = void>                                                                       \
  inline T nan(Code) {                                                                             \
    return std::numeric_limits<T>::quiet_NaN();                                                    \
  }
KILN_NAN(half, unsigned short)
KILN_NAN(float, unsigned int)
KILN_NAN(double, unsigned long)
KILN_NAN(double, unsigned long long)
#undef KILN_NAN
KILN_ELEMENTWISE(nan)

// These promise 8,192 ulp, which a device's native functions need not reach.
namespace half_precision {
using sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2, sycl::powr,
    sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
}
KILN_NATIVE_FUNCTION(half_precision, divide, binary, x / y)
KILN_NATIVE_FUNCTION(half_precision, recip, unary, 1 / x)
#undef KILN_NATIVE_FUNCTION

} // namespace sycl
