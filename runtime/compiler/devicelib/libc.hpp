// Those of libm's functions that are not in math.def, in terms of those that are.
#pragma once

#include "devicelib/arithmetic.hpp"

#include <climits>

namespace kiln::devicelib::libc {

template <typename T>
T frexp(T x, int* exponent) {
  constexpr auto field = to_bits(infinity<T>);
  const bool is_subnormal = fabs(x) < std::numeric_limits<T>::min();
  const auto bits = to_bits(is_subnormal ? x * power_of_two<T>(fraction_bits<T>) : x);
  const int found = static_cast<int>((bits & field) >> fraction_bits<T>) - (bias<T> - 1) -
                    (is_subnormal ? fraction_bits<T> : 0);
  const bool is_special = x == 0 || !(fabs(x) < infinity<T>);
  *exponent = is_special ? 0 : found;
  return is_special ? x : from_bits<T>((bits & ~field) | to_bits(T{0.5}));
}

template <typename T>
int ilogb(T x) {
  // What <cmath> calls FP_ILOGB0 and FP_ILOGBNAN on x86-64.
  constexpr int of_zero = INT_MIN, of_nan = INT_MIN;
  int exponent = 0;
  frexp(x, &exponent);
  return x == 0 ? of_zero : isnan(x) ? of_nan : fabs(x) == infinity<T> ? INT_MAX : exponent - 1;
}

template <typename T>
T logb(T x) {
  return x == 0 ? -infinity<T> : fabs(x) < infinity<T> ? static_cast<T>(ilogb(x)) : fabs(x);
}

template <typename T>
T scalbln(T x, long n) {
  return sycl::ldexp(x, static_cast<int>(sycl::clamp(n, long{INT_MIN}, long{INT_MAX})));
}

/// IEEE 754's `minimum` and `maximum`, which keep a NaN and order the zeros.
template <typename T>
T fminimum(T x, T y) {
  return x == y ? from_bits<T>(to_bits(x) | to_bits(y)) : x < y || isnan(x) ? x : y;
}

template <typename T>
T fmaximum(T x, T y) {
  return -fminimum(-x, -y);
}

} // namespace kiln::devicelib::libc

/// Defines `name` for double and `name` + "f" for float. `Result` and `parameters` may mention `T`.
/// The label hides the function from the compiler's own knowledge of libm.
#define KILN_LIBC_NAMED(name, symbol, type, Result, parameters, ...)                               \
  namespace kiln::devicelib::for_##type {                                                          \
    using T = type;                                                                                \
    Result libc_##name parameters __asm__(symbol);                                                 \
    Result libc_##name parameters { return __VA_ARGS__; }                                          \
  }
#define KILN_LIBC(name, ...)                                                                       \
  KILN_LIBC_NAMED(name, #name "f", float, __VA_ARGS__)                                             \
  KILN_LIBC_NAMED(name, #name, double, __VA_ARGS__)

KILN_LIBC(fdim, T, (T x, T y), x <= y ? 0 : x - y)
KILN_LIBC(fmaximum, T, (T x, T y), libc::fmaximum(x, y))
KILN_LIBC(fminimum, T, (T x, T y), libc::fminimum(x, y))
KILN_LIBC(frexp, T, (T x, int* exponent), libc::frexp(x, exponent))
KILN_LIBC(ilogb, int, (T x), libc::ilogb(x))
KILN_LIBC(llrint, long long, (T x), static_cast<long long>(rint(x)))
KILN_LIBC(llround, long long, (T x), static_cast<long long>(sycl::round(x)))
KILN_LIBC(logb, T, (T x), libc::logb(x))
KILN_LIBC(lrint, long, (T x), static_cast<long>(rint(x)))
KILN_LIBC(lround, long, (T x), static_cast<long>(sycl::round(x)))
KILN_LIBC(modf, T, (T x, T* whole), sycl::modf(x, whole))
KILN_LIBC(nan, T, (const char*), not_a_number<T>)
KILN_LIBC(remquo, T, (T x, T y, int* quotient), sycl::remquo(x, y, quotient))
KILN_LIBC(scalbln, T, (T x, long n), libc::scalbln(x, n))
KILN_LIBC(scalbn, T, (T x, int n), sycl::ldexp(x, n))
KILN_LIBC(sincos, void, (T x, T* sine, T* cosine), void(*sine = sycl::sincos(x, cosine)))
KILN_LIBC_NAMED(lgamma_r, "lgammaf_r", float, T, (T x, int* sign), sycl::lgamma_r(x, sign))
KILN_LIBC_NAMED(lgamma_r, "lgamma_r", double, T, (T x, int* sign), sycl::lgamma_r(x, sign))

// Before 2.31, glibc's headers call these under -ffinite-math-only.
#define KILN_FINITE_GAMMA(suffix, type)                                                            \
  KILN_LIBC_NAMED(finite_lgamma, "__lgamma" suffix, type, T, (T x, int* sign),                     \
                  sycl::lgamma_r(x, sign))                                                         \
  KILN_LIBC_NAMED(finite_gamma, "__gamma" suffix, type, T, (T x, int* sign), *sign = 1,            \
                  sycl::tgamma(x))
KILN_FINITE_GAMMA("f_r_finite", float)
KILN_FINITE_GAMMA("_r_finite", double)
