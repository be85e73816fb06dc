// Branch-free exponentials, and the functions built on them, for processors that have FMA.
#pragma once

#include "devicelib/arithmetic.hpp"

namespace kiln::devicelib::fused {

/// The base-2 logarithm past which every result has overflowed or vanished.
template <typename T>
inline constexpr T exp2_limit = bias<T> + fraction_bits<T> + 4;
template <typename T>
inline constexpr T exp_limit = exp2_limit<T> * ln2<T>.high;

/// Limits an exponent to what `binary_exponent` takes; `unit` is the logarithm of two. At the lower
/// limit its factors are zero, which spares the processor the slow steps of an underflow.
template <typename T>
T clamp_exponent(T x, T unit) {
  return at_least(at_most(x, exp2_limit<T> * unit), -2 * bias<T> * unit);
}

/// An integer `n`, close to `x * factor`, that can scale a number.
template <typename T>
class binary_exponent {
public:
  binary_exponent(T x, T factor) : shifted_(fma(x, factor, offset)) {}

  T value() const { return shifted_ - offset; }

  /// `x * 2^n`, in two steps so that it overflows and becomes subnormal as it should.
  T scale(T x) const {
    const bits_of<T> both = to_bits(shifted_);
    return x * with_exponent<T>(both >> 1) * with_exponent<T>(both - (both >> 1));
  }

  /// `x * 2^n`, where both that and `x` are normal.
  T scale_normal(T x) const {
    return from_bits<T>(to_bits(x) + ((to_bits(shifted_) - 2 * bias<T>) << fraction_bits<T>));
  }

  /// `2^(n + more)`, which must be normal.
  T power(int more) const { return with_exponent<T>(to_bits(shifted_) - bias<T> + more); }

private:
  static constexpr T offset = rounder<T> + 2 * bias<T>;
  T shifted_;
};

/// exp(r) - 1, for |r| <= log(2) / 2.
template <typename T>
T small_expm1(T r) {
  return fma(r * r, polynomial(r, coefficients<T>::exp), r);
}

/// exp(x) = 2^n (1 + fraction).
template <typename T>
struct reduced_exp {
  explicit reduced_exp(T x)
      : n(x, std::numbers::log2e_v<T>),
        fraction(small_expm1(fma(n.value(), -ln2<T>.low, fma(n.value(), -ln2<T>.high, x)))) {}

  binary_exponent<T> n;
  T fraction;
};

template <typename T>
T exp(T x) {
  const reduced_exp<T> e(clamp_exponent(x, ln2<T>.high));
  return e.n.scale(1 + e.fraction);
}

/// exp(x) = 2^n `significand`, for |x| up to 2 `bias` log(2). Errs by under half an ulp before its
/// last rounding, so that a result that can be exact is.
template <typename T>
struct long_exp {
  explicit long_exp(double_word<T> x) : n(x.high, std::numbers::log2e_v<T>) {
    const T r = fma(n.value(), -ln2<T>.high, x.high);
    const T low = fma(n.value(), -ln2<T>.low, x.low);
    const T p = polynomial(r, coefficients<T>::exp);
    significand = 1 + (r + fma(r * r, p, fma(low, fma(r * r, p, r), low)));
  }

  binary_exponent<T> n;
  T significand;
};

template <typename T>
T exp2(T x) {
  x = clamp_exponent(x, T{1});
  const binary_exponent<T> n(x, T{1});
  const T r = x - n.value();
  return n.scale(fma(r, polynomial(r, coefficients<T>::exp2), T{1}));
}

template <typename T>
T exp10(T x) {
  constexpr auto ln10 = split<T>(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53);
  x = clamp_exponent(x, ln2<T>.high / ln10.high);
  const T high = x * ln10.high;
  const long_exp<T> e({high, fma(x, ln10.low, fma(x, ln10.high, -high))});
  return e.n.scale(e.significand);
}

/// (exp(x) + addend) / 4, which is finite a little further than sinh and cosh are. Needs x > -80.
template <typename T>
T quarter_exp_plus(T x, T addend) {
  const reduced_exp<T> e(at_most(x, (bias<T> + T{2.2}) * ln2<T>.high));
  const T scale = e.n.power(-2);
  return fma(scale, e.fraction, scale + addend / 4);
}

/// Whether f(x) = x + O(x^2) rounds to x. Returning x then also keeps a zero's sign.
template <typename T>
bool is_tiny(T x) {
  return fabs(x) < std::numeric_limits<T>::epsilon() / 4;
}

template <typename T>
T expm1(T x) {
  const T value = 4 * quarter_exp_plus(at_least(x, T{-40}), T{-1});
  return is_tiny(x) ? x : value;
}

template <typename T>
T sinh(T x) {
  const T u = quarter_exp_plus(fabs(x), T{-1});
  const T value = copysign(fma(T{2}, u, u / (u + T{0.25}) / 2), x);
  return is_tiny(x) ? x : value;
}

template <typename T>
T cosh(T x) {
  const T v = quarter_exp_plus(fabs(x), T{-0.0});
  return fma(T{2}, v, T{0.125} / v);
}

/// exp(x) - 1 for |x| <= 80, but for the sign of a zero.
template <typename T>
T bounded_expm1(T x) {
  const reduced_exp<T> e(x);
  const T scale = e.n.power(0);
  return fma(scale, e.fraction, scale - 1);
}

template <typename T>
T tanh(T x) {
  const T e = bounded_expm1(2 * at_most(fabs(x), T{20}));
  return copysign(e / (e + 2), x);
}

/// With u = 1 / erfc(x) - 1, erf(x) = u / (1 + u). The polynomial gives that for the eighth root of
/// erfc, times eight, and each step takes the square without forming the sum with one.
template <typename T>
T erf(T x) {
  const T a = at_most(fabs(x), by_type<T>(4.2F, 6.1));
  T u = a * polynomial(a, coefficients<T>::erf);
  for (const T weight : {T{1} / 16, T{1} / 8, T{1} / 4}) {
    u = fma(u * weight, u, u);
  }
  return copysign(u / (1 + u), x);
}

template <typename T>
T erfc(T x) {
  const T a = at_most(fabs(x), by_type<T>(10.2F, 27.5));
  const T v = a / (a + 3);
  const T square = a * a;
  // The numerator is the exponential of what rounding took from the square.
  const T factor = (1 + fma(-a, a, square)) / fma(a, T{2}, T{1});
  const reduced_exp<T> e(-square);
  const T corrected =
      fma(v * factor, polynomial(fma(v, T{2}, T{-1}), coefficients<T>::erfc), factor);
  const T value = e.n.scale(fma(corrected, e.fraction, corrected));
  return x < 0 ? 2 - value : value;
}

template <typename T>
T ldexp(T x, int n) {
  // The steps down stop short of the subnormals, so that only the last one rounds.
  constexpr int down = 1 - bias<T> + std::numeric_limits<T>::digits;
  for (int step = 0; step < 2; ++step) {
    const int part = n > bias<T> ? bias<T> : n < 1 - bias<T> ? down : 0;
    x *= power_of_two<T>(part);
    n -= part;
  }
  return x * power_of_two<T>(sycl::clamp(n, 1 - bias<T>, bias<T>));
}

template <typename T>
T nextafter(T x, T y) {
  const bool grows = (y > x) == (x > 0);
  const T moved = from_bits<T>(to_bits(x) + (grows ? 1 : -1));
  const T value = x == 0 ? copysign(std::numeric_limits<T>::denorm_min(), y) : moved;
  return __builtin_isunordered(x, y) ? x + y : x == y ? y : value;
}

} // namespace kiln::devicelib::fused
