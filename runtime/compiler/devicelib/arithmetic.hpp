// The building blocks of the device library: a number's bits, rounding and polynomials.
//
// The library is compiled without contraction, so every rounding in it is written out: `fma` is
// always fused and `mad` is fused where that is fast.
#pragma once

#include "devicelib/coefficients.hpp"

#include <sycl/numeric/builtins.hpp>

#include <numbers>

namespace kiln::devicelib {

using sycl::copysign, sycl::fabs, sycl::fma, sycl::isnan, sycl::rint, sycl::sqrt;
using sycl::detail::bits_of;

template <typename T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <typename T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();
template <typename T>
inline constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
/// Also the largest exponent.
template <typename T>
inline constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
template <typename T>
inline constexpr int sign_position = 8 * sizeof(T) - 1;

template <typename T>
constexpr T by_type(float for_float, double for_double) {
  return sizeof(T) == sizeof(float) ? for_float : static_cast<T>(for_double);
}

/// A number held as an unevaluated sum, with `low` below an ulp of `high`.
template <typename T>
struct double_word {
  T high;
  T low;
};

/// A constant, from the double nearest to it and the double nearest to the rest.
template <typename T>
constexpr double_word<T> split(double high, double low) {
  return {static_cast<T>(high), static_cast<T>(high - static_cast<T>(high) + low)};
}

template <typename T>
inline constexpr auto ln2 = split<T>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
template <typename T>
inline constexpr T pi = std::numbers::pi_v<T>;

template <typename T>
constexpr bits_of<T> to_bits(T x) {
  return __builtin_bit_cast(bits_of<T>, x);
}

template <typename T>
constexpr T from_bits(bits_of<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// Two to the power `biased - bias`. Bits above the exponent's and the sign's are ignored.
template <typename T>
constexpr T with_exponent(bits_of<T> biased) {
  return from_bits<T>(biased << fraction_bits<T>);
}

template <typename T>
constexpr T power_of_two(int exponent) {
  return with_exponent<T>(static_cast<std::uint32_t>(exponent + bias<T>));
}

/// Adding this rounds a small number to an integer, and leaves that in the sum's lowest bits.
template <typename T>
inline constexpr T rounder = T{1.5} * power_of_two<T>(fraction_bits<T>);

/// `x`, negated if the top bit of `bits` is set.
template <typename T>
T flip_sign(T x, bits_of<T> bits) {
  return from_bits<T>(to_bits(x) ^ (bits & to_bits(T{-0.0})));
}

/// These keep a NaN in `x`, and are one instruction on x86, where fmin and fmax are three.
template <typename T>
T at_most(T x, T limit) {
  return limit < x ? limit : x;
}

template <typename T>
T at_least(T x, T limit) {
  return limit > x ? limit : x;
}

template <typename T>
T mad(T x, T y, T z) {
#pragma clang fp contract(on)
  return x * y + z;
}

/// Estrin's scheme on up to `Count` coefficients from `First`. `powers` is x, x^2 and x^4.
template <int First, int Count, typename T, int N>
T estrin(const T (&powers)[3], const T (&c)[N]) {
  constexpr int half = Count / 2;
  if constexpr (Count == 1) {
    return c[First];
  } else if constexpr (First + half >= N) {
    return estrin<First, half>(powers, c);
  } else {
    return mad(estrin<First + half, half>(powers, c), powers[half / 2],
               estrin<First, half>(powers, c));
  }
}

/// Horner's rule on groups of `Group` coefficients, from `First`.
template <int First, int Group, typename T, int N>
T horner(const T (&powers)[3], const T (&c)[N]) {
  if constexpr (First + Group >= N) {
    return estrin<First, Group>(powers, c);
  } else {
    return mad(horner<First + Group, Group>(powers, c), powers[Group / 2],
               estrin<First, Group>(powers, c));
  }
}

/// One long chain of dependent operations would leave a processor idle, so a longer polynomial runs
/// in larger groups. The lowest term is added last, since it decides the accuracy.
template <typename T, int N>
T polynomial(T x, const T (&c)[N]) {
  const T powers[] = {x, x * x, (x * x) * (x * x)};
  return mad(horner<1, (N < 6 ? 1 : N < 10 ? 2 : 4)>(powers, c), x, c[0]);
}

/// The sine and the cosine of a reduced angle, and the quarter turns that were taken from it.
template <typename T>
struct reduced_angle {
  T sine;
  T cosine;
  bits_of<T> quarters;

  /// The sine of the whole angle plus `more` quarter turns.
  T sine_after(unsigned more) const {
    const bool swaps = ((quarters & 1) != 0) != ((more & 1) != 0);
    return flip_sign(swaps ? cosine : sine, (quarters + more) << (sign_position<T> - 1));
  }
};

} // namespace kiln::devicelib
