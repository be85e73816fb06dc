// The exact value of each maths function, the error that SYCL allows it, and arguments to try.
#pragma once

#include <sycl/numeric.hpp>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

/// X(name, signature, limit in ulps). A limit of one half means correctly rounded.
// clang-format off
#define KILN_TESTED_FUNCTIONS(X)                                                                   \
  X(acos, unary, 4)      X(acosh, unary, 4)     X(acospi, unary, 5)     X(asin, unary, 4)          \
  X(asinh, unary, 4)     X(asinpi, unary, 5)    X(atan, unary, 5)       X(atan2, binary, 6)        \
  X(atan2pi, binary, 6)  X(atanh, unary, 5)     X(atanpi, unary, 5)     X(cbrt, unary, 2)          \
  X(ceil, unary, 0)      X(copysign, binary, 0) X(cos, unary, 4)        X(cosh, unary, 4)          \
  X(cospi, unary, 4)     X(erf, unary, 16)      X(erfc, unary, 16)      X(exp, unary, 3)           \
  X(exp10, unary, 3)     X(exp2, unary, 3)      X(expm1, unary, 3)      X(fabs, unary, 0)          \
  X(fdim, binary, 0.501) X(floor, unary, 0)     X(fmod, binary, 0)      X(hypot, binary, 4)        \
  X(ldexp, with_int, 0.5) X(lgamma, unary, 16)  X(log, unary, 3)        X(log10, unary, 3)         \
  X(log1p, unary, 2)     X(log2, unary, 3)      X(logb, unary, 0)       X(pow, binary, 16)         \
  X(pown, with_int, 16)  X(powr, binary, 16)    X(remainder, binary, 0) X(rint, unary, 0)          \
  X(rootn, with_int, 16) X(round, unary, 0)     X(rsqrt, unary, 2)      X(sin, unary, 4)           \
  X(sinh, unary, 4)      X(sinpi, unary, 4)     X(sqrt, unary, 3)       X(tan, unary, 5)           \
  X(tanh, unary, 5)      X(tanpi, unary, 6)     X(tgamma, unary, 16)    X(trunc, unary, 0)
// clang-format on

#define KILN_PASS_unary(a) (a.x)
#define KILN_PASS_binary(a) (a.x, a.y)
#define KILN_PASS_with_int(a) (a.x, a.n)

namespace reference {

using real = long double;
inline constexpr real pi = std::numbers::pi_v<real>;
inline constexpr real undefined = std::numeric_limits<real>::quiet_NaN();

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh, std::cbrt,
    std::ceil, std::copysign, std::cos, std::cosh, std::erf, std::erfc, std::exp, std::exp2,
    std::expm1, std::fabs, std::fdim, std::floor, std::fmod, std::hypot, std::ldexp, std::lgamma,
    std::log, std::log10, std::log1p, std::log2, std::logb, std::pow, std::remainder, std::rint,
    std::round, std::sin, std::sinh, std::sqrt, std::tan, std::tanh, std::trunc;

inline real acospi(real x) { return acos(x) / pi; }
inline real asinpi(real x) { return asin(x) / pi; }
inline real atanpi(real x) { return atan(x) / pi; }
inline real atan2pi(real y, real x) { return atan2(y, x) / pi; }
inline real exp10(real x) { return pow(real{10}, x); }
inline real pown(real x, int n) { return pow(x, static_cast<real>(n)); }
/// Never zero, so that the sign of a result that underflows is not judged.
inline real tgamma(real x) { return std::tgamma(x) + std::numeric_limits<real>::min(); }
inline real rsqrt(real x) { return 1 / sqrt(x); }

inline real sinpi(real x) {
  const real r = remainder(x, real{2});
  return x == trunc(x) && std::isfinite(x) ? copysign(real{0}, x)
                                           : sin(pi * (fabs(r) > 0.5L ? copysign(1.0L, r) - r : r));
}
inline real cospi(real x) { return sin(pi * (0.5L - fabs(remainder(x, real{2})))); }
inline real tanpi(real x) { return sinpi(x) / cospi(x); }

inline real powr(real x, real y) {
  return x < 0 || std::isnan(y * log(x)) ? undefined : pow(fabs(x), y);
}

inline real rootn(real x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) {
    return undefined;
  }
  return copysign(pow(fabs(x), 1 / static_cast<real>(n)), n % 2 == 0 ? 1 : x);
}

/// Infinite for a NaN out of place or a zero of the wrong sign.
template <typename T>
double error_in_ulps(T value, real exact) {
  using limits = std::numeric_limits<T>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  const auto found = static_cast<real>(value);
  if (std::isnan(exact) || std::isnan(found)) {
    return std::isnan(exact) == std::isnan(found) ? 0 : wrong;
  }
  if (exact == 0 && (found != 0 || std::signbit(found) != std::signbit(exact))) {
    return wrong;
  }
  // An infinity counts as the number after the largest finite one.
  const real top = ldexp(real{1}, limits::max_exponent);
  const auto bounded = [&](real x) { return std::fmax(-top, std::fmin(x, top)); };
  const int exponent = std::max(std::ilogb(bounded(exact)), limits::min_exponent - 1);
  return static_cast<double>(
      ldexp(fabs(bounded(found) - bounded(exact)), limits::digits - 1 - exponent));
}

template <typename T>
struct arguments {
  T x;
  T y;
  int n;
};

/// Every pair of special values, then random ones of each kind that some function finds hard.
template <typename T>
std::vector<arguments<T>> make_arguments(std::size_t random_count) {
  using limits = std::numeric_limits<T>;
  std::vector<T> special{limits::quiet_NaN()};
  for (const T x : {T(0), limits::denorm_min(), limits::min(), T(0.25), T(0.5), T(1), T(1.5), T(2),
                    T(3), T(10), T(1 / limits::epsilon() + 1), limits::max(), limits::infinity()}) {
    special.insert(special.end(), {x, -x});
  }
  constexpr int most = std::numeric_limits<int>::max();
  constexpr int integers[] = {0, 1, -1, 2, -2, 3, -3, 150, -150, 1075, -2100, most, -most - 1};
  std::vector<arguments<T>> all;
  for (const T x : special) {
    for (std::size_t i = 0; i < special.size(); ++i) {
      all.push_back({x, special[i], integers[i % std::size(integers)]});
    }
  }

  std::mt19937_64 random(1);
  const auto within = [&](real size) {
    return size * (ldexp(static_cast<real>(random()), -63) - 1);
  };
  const real range = limits::max_exponent + limits::digits;
  const auto number = [&]() -> real {
    switch (random() % 8) {
    case 0:
      return copysign(exp2(within(range)), within(1));
    case 1:
      return within(1);
    case 2:
      return within(4);
    case 3:
      return within(30);
    case 4:
      return within(range);
    case 5:
      return 1 + within(exp2(-fabs(within(limits::digits))));
    case 6:
      return pi / 2 * rint(exp2(fabs(within(40))));
    default:
      return rint(within(40)) / 2;
    }
  };
  for (std::size_t i = 0; i < random_count; ++i) {
    const auto x = static_cast<T>(number());
    // Half of the powers are spread over the whole range of results.
    const real y = i % 2 == 0 ? number() : within(range) / log2(fabs(static_cast<real>(x)));
    all.push_back({x, static_cast<T>(y), fabs(y) < most ? static_cast<int>(y) : most});
  }
  return all;
}

} // namespace reference
