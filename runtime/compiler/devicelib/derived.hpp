// SYCL's additions to C's maths, for every target that has none of its own, and for the host.
//
// A float function uses no double, which a device may lack.
#pragma once

#include "devicelib/arithmetic.hpp"

namespace kiln::devicelib::derived {

template <typename T>
T acospi(T x) {
  return sycl::acos(x) / pi<T>;
}

template <typename T>
T asinpi(T x) {
  return sycl::asin(x) / pi<T>;
}

template <typename T>
T atanpi(T x) {
  return sycl::atan(x) / pi<T>;
}

template <typename T>
T atan2pi(T y, T x) {
  return sycl::atan2(y, x) / pi<T>;
}

template <typename T>
reduced_angle<T> reduce_half_turns(T x) {
  const T within_turn = mad(T{-2}, rint(x / 2), x);
  const T shifted = mad(within_turn, T{2}, rounder<T>);
  const T r = mad(shifted - rounder<T>, T{-0.5}, within_turn);
  const T z = r * r;
  return {r * polynomial(z, coefficients<T>::sinpi),
          mad(z, polynomial(z, coefficients<T>::cospi), T{1}), to_bits(shifted)};
}

template <typename T>
T sinpi(T x) {
  const T value = reduce_half_turns(x).sine_after(0);
  return value == 0 ? copysign(T{0}, x) : value;
}

template <typename T>
T cospi(T x) {
  return reduce_half_turns(x).sine_after(1) + 0; // Its zeros are all positive.
}

template <typename T>
T tanpi(T x) {
  return sinpi(x) / cospi(x);
}

template <typename T>
T pown(T x, int n) {
  const T y = static_cast<T>(n);
  T magnitude = sycl::pow(fabs(x), y);
  if constexpr (sizeof(T) == sizeof(float)) {
    // A float drops the low bits of a large `n`. They matter only where x is close to one.
    const int low = n % 256;
    const T dropped = static_cast<T>(n - low) - y + static_cast<T>(low);
    magnitude *= mad(dropped, sycl::fmin(sycl::fmax(fabs(x) - 1, -0x1p-10F), 0x1p-10F), T{1});
  }
  return n % 2 != 0 ? copysign(magnitude, x) : magnitude;
}

template <typename T>
T powr(T x, T y) {
  // Undefined where y * log(x) is, and this has the same zeros and infinities as that logarithm.
  const T like_log = x == 0 ? -infinity<T> : x - 1;
  const bool is_undefined = x < 0 || isnan(y * like_log);
  const T value = sycl::pow(fabs(x), y);
  return is_undefined ? not_a_number<T> : value;
}

template <typename T>
T rootn(T x, int n) {
  const T a = fabs(x);
  const T y = 1 / static_cast<T>(n);
  // The rounding error of `y` is multiplied by log(a), which would cost a hundred ulps.
  const T missing = fma(-y, static_cast<T>(n), T{1}) * y;
  const T log_a = sycl::log(a);
  const T magnitude = sycl::pow(a, y) * mad(missing, fabs(log_a) < infinity<T> ? log_a : 0, T{1});
  if (n % 2 != 0) {
    return copysign(magnitude, x);
  }
  return n == 0 || x < 0 ? not_a_number<T> : magnitude;
}

template <typename T>
T rsqrt(T x) {
  return 1 / sqrt(x);
}

/// Most native functions are the full ones.
namespace native {

inline float powr(float x, float y) { return sycl::exp2(y * sycl::log2(x)); }

/// Lets the code generator refine the processor's estimate, in place of a root and a division.
inline float rsqrt(float x) {
#pragma clang fp reciprocal(on)
  return 1 / __builtin_sqrtf(x);
}

using sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2, sycl::sin,
    sycl::sqrt, sycl::tan;
using sycl::half_precision::divide, sycl::half_precision::recip;

} // namespace native
} // namespace kiln::devicelib::derived

/// Defines the C function `symbol` as `function` on the type `T`.
#define KILN_MATH_DEFINE(symbol, T, signature, function)                                           \
  extern "C" T symbol KILN_MATH_PARAMETERS_##signature(T) noexcept {                               \
    return kiln::devicelib::function KILN_MATH_ARGUMENTS_##signature;                              \
  }
