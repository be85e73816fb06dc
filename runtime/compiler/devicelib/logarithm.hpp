// Branch-free logarithms, and the functions built on them, for processors that have FMA.
#pragma once

#include "devicelib/exponential.hpp"

namespace kiln::devicelib::fused {

/// x = 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), for a positive finite x.
template <typename T>
struct reduced_log {
  explicit reduced_log(T x) {
    constexpr auto lowest = to_bits(std::numbers::sqrt2_v<T> / 2);
    constexpr T integers = power_of_two<T>(fraction_bits<T>);
    const bool is_subnormal = x < std::numeric_limits<T>::min();
    const auto bits = to_bits(is_subnormal ? x * integers : x) + (to_bits(T{1}) - lowest);
    e = from_bits<T>(bits >> fraction_bits<T> | to_bits(integers)) -
        (is_subnormal ? integers + bias<T> + fraction_bits<T> : integers + bias<T>);
    f = from_bits<T>((bits & (to_bits(std::numeric_limits<T>::min()) - 1)) + lowest) - 1;
  }

  /// log(1 + f) - f.
  T tail() const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return f * f * polynomial(f, coefficients<T>::log);
    } else {
      const T s = f / (2 + f);
      return s * fma(s * s, polynomial(s * s, coefficients<T>::log), -f);
    }
  }

  T e;
  T f;
};

/// `value`, unless `x` is outside the domain of reduced_log.
template <typename T>
T with_log_limits(T x, T value) {
  const T if_positive = x < infinity<T> ? value : x;
  return x > 0 ? if_positive : x == 0 ? -infinity<T> : not_a_number<T>;
}

template <typename T>
T log(T x) {
  const reduced_log<T> l(x);
  return with_log_limits(x, fma(l.e, ln2<T>.high, l.f + fma(l.e, ln2<T>.low, l.tail())));
}

template <typename T>
T log2(T x) {
  constexpr auto factor = split<T>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56);
  const reduced_log<T> l(x);
  return with_log_limits(x,
                         l.e + fma(l.f, factor.high, fma(l.tail(), factor.high, l.f * factor.low)));
}

template <typename T>
T log10(T x) {
  constexpr auto factor = split<T>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
  constexpr auto of_two = split<T>(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59);
  const reduced_log<T> l(x);
  const T small = fma(l.tail(), factor.high, fma(l.f, factor.low, l.e * of_two.low));
  return with_log_limits(x, fma(l.e, of_two.high, fma(l.f, factor.high, small)));
}

/// log(1 + x) + doublings * log(2).
template <typename T>
T shifted_log1p(T x, T doublings) {
  const T sum = 1 + x;
  const reduced_log<T> l(sum);
  const T e = l.e + doublings;
  const T small = fma(e, ln2<T>.low, l.tail() + (x - (sum - 1)) / sum);
  return with_log_limits(sum, fma(e, ln2<T>.high, l.f + small));
}

template <typename T>
T log1p(T x) {
  const T value = shifted_log1p(x, T{-0.0});
  return is_tiny(x) ? x : value;
}

/// From here on, asinh(x) and acosh(x) are log(2 x), and adding one to x changes nothing.
template <typename T>
inline constexpr T far_from_one = power_of_two<T>(fraction_bits<T> + 3);

template <typename T>
T asinh(T x) {
  const T a = fabs(x);
  const bool is_far = a > far_from_one<T>;
  const T near = fma(a, a / (1 + sqrt(fma(a, a, T{1}))), a);
  return copysign(shifted_log1p(is_far ? a : near, is_far ? T{1} : T{0}), x);
}

template <typename T>
T acosh(T x) {
  const T t = x - 1;
  const bool is_far = x > far_from_one<T>;
  const T near = t + sqrt(fma(t, t, 2 * t));
  return shifted_log1p(is_far ? x : x < 1 ? not_a_number<T> : near, is_far ? T{1} : T{0});
}

template <typename T>
T atanh(T x) {
  const T a = fabs(x);
  return copysign(shifted_log1p(2 * a / (1 - a), T{-0.0}) / 2, x);
}

template <typename T>
T cbrt(T x) {
  constexpr T third = T{1} / 3;
  // |x| = 8^n t, where t = 2^k (1 + f) and k is -1, 0 or 1.
  const reduced_log<T> l(fabs(x));
  const binary_exponent<T> n(l.e, third);
  const T k = fma(n.value(), T{-3}, l.e);
  const T t = (1 + l.f) * fma(k, fma(k, T{0.25}, T{0.75}), T{1});
  // r approaches 1 / cbrt(t). The parabola passes through 2^(-k/3).
  T r =
      polynomial(l.f, coefficients<T>::cbrt) * fma(k, fma(k, T{0.02681079}, T{-0.23311026}), T{1});
  if constexpr (sizeof(T) == sizeof(double)) {
    const T h = fma(-t * r, r * r, T{1});
    r = fma(r * h, fma(h, T{2} / 9, third), r);
  }
  const T guess = t * (r * r);
  const T root = fma(fma(-guess * guess, guess, t), r * r * third, guess);
  return x != 0 && fabs(x) < infinity<T> ? copysign(root * n.power(0), x) : x;
}

/// Exact if `large` is zero or at least as large as `small`.
template <typename T>
double_word<T> exact_sum(T large, T small) {
  const T sum = large + small;
  return {sum, small - (sum - large)};
}

template <typename T>
double_word<T> exact_product(T x, T y) {
  const T product = x * y;
  return {product, fma(x, y, -product)};
}

/// log(x) with enough extra bits that a product as large as `exp_limit` is still accurate.
template <typename T>
double_word<T> long_log(T x) {
  constexpr auto two_thirds = split<T>(0x1.5555555555555p-1, 0x1.5555555555555p-55);
  const reduced_log<T> l(x);
  const T reciprocal = 1 / (2 + l.f);
  const T s = l.f * reciprocal;
  const T s_low = fma(-s, l.f, fma(s, T{-2}, l.f)) * reciprocal;

  const auto square = exact_product(s, s);
  const auto cube = exact_product(square.high, s);
  const auto term = exact_product(cube.high, two_thirds.high);
  const T rest =
      fma(square.high, polynomial(square.high, coefficients<T>::long_log), two_thirds.low);
  T low = fma(fma(square.low, s, cube.low), two_thirds.high, term.low);
  low = fma(cube.high, rest, fma(fma(square.high, T{2}, T{2}), s_low, low));

  // The factor is short, so that its product is exact.
  constexpr T short_ln2 = by_type<T>(0x1.62e4p-1F, 0x1.62e42fefa38p-1);
  constexpr T rest_of_ln2 = by_type<T>(0x1.7f7d1cp-20F, 0x1.ef35793c7673p-45);
  const auto first = exact_sum(l.e * short_ln2, 2 * s);
  const auto second = exact_sum(first.high, term.high);
  return exact_sum(second.high, fma(l.e, rest_of_ln2, low + first.low + second.low));
}

/// The special cases are apart, since they are a third of the work.
template <typename T>
T pow(T x, T y) {
  const T a = fabs(x);
  const auto log_a = long_log(a);
  const auto product = exact_product(y, log_a.high);
  const long_exp<T> e({product.high, fma(y, log_a.low, product.low)});
  T value = e.n.scale_normal(e.significand);
  const bool has_logarithm = x > 0 && x < infinity<T>;
  const bool is_normal = fabs(product.high) < (bias<T> - 3) * ln2<T>.high;
  if (!has_logarithm || !is_normal) [[unlikely]] {
    const T exponent = y * with_log_limits(a, log_a.high);
    const T beyond = exponent > 0 ? infinity<T> : exponent < 0 ? 0 : exponent;
    const T scaled = e.n.scale(e.significand);
    const T general = fabs(exponent) < exp_limit<T> ? scaled : beyond;
    const T magnitude = (y == 0) || (a == 1) ? 1 : general;
    const bool is_integer = rint(y) == y;
    const bool is_odd = is_integer && (2 * rint(y / 2) != y);
    const bool is_complex = !is_integer && (x < 0) && (x > -infinity<T>);
    const T with_sign = is_odd ? copysign(magnitude, x) : magnitude;
    value = is_complex ? not_a_number<T> : with_sign;
  }
  return value;
}

} // namespace kiln::devicelib::fused
