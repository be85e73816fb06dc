// The trigonometric functions, hypot and the remainders, for processors that have FMA.
//
// They branch only for arguments too large to reduce cheaply. There a function calls itself through
// `sycl::`, which the JIT leaves to the target's own implementation.
#pragma once

#include "devicelib/arithmetic.hpp"

namespace kiln::devicelib::fused {

template <typename T, typename Function>
T unless_huge(T angle, T value, Function for_huge) {
  if (fabs(angle) > by_type<T>(0x1p15F, 0x1p32)) [[unlikely]] {
    value = for_huge();
  }
  return value;
}

template <typename T>
reduced_angle<T> reduce_radians(T x) {
  const T shifted = fma(x, 2 * std::numbers::inv_pi_v<T>, rounder<T>);
  const T n = shifted - rounder<T>;
  T r = fma(n, by_type<T>(-0x1.921fb6p+0F, -0x1.921fb54442d18p+0), x);
  r = fma(n, by_type<T>(0x1.777a5cp-25F, -0x1.1a62633145c07p-54), r);
  r = fma(n, by_type<T>(0x1.ee59dap-50F, 0x1.f1976b7ed8fbcp-110), r);
  const T z = r * r;
  return {fma(r * z, polynomial(z, coefficients<T>::sin), r),
          fma(z, polynomial(z, coefficients<T>::cos), T{1}), to_bits(shifted)};
}

template <typename T>
T sin(T x) {
  const T reduced = reduce_radians(x).sine_after(0);
  return unless_huge(x, x == 0 ? x : reduced, [=] { return sycl::sin(x); });
}

template <typename T>
T cos(T x) {
  return unless_huge(x, reduce_radians(x).sine_after(1), [=] { return sycl::cos(x); });
}

template <typename T>
T tan(T x) {
  const auto angle = reduce_radians(x);
  const bool is_odd = (angle.quarters & 1) != 0;
  const T reduced = (is_odd ? -angle.cosine : angle.sine) / (is_odd ? angle.sine : angle.cosine);
  return unless_huge(x, x == 0 ? x : reduced, [=] { return sycl::tan(x); });
}

/// The angle of a point in the first quadrant, given the smaller coordinate over the larger.
template <typename T>
T octant_angle(T ratio, bool is_steep) {
  const T z = ratio * ratio;
  const T angle = fma(ratio * z, polynomial(z, coefficients<T>::atan), ratio);
  return is_steep ? pi<T> / 2 - angle : angle;
}

template <typename T>
T atan(T x) {
  const T a = fabs(x);
  return copysign(octant_angle(at_most(a, 1 / a), a > 1), x);
}

template <typename T>
T atan2(T y, T x) {
  const T rise = fabs(y);
  const T run = fabs(x);
  const bool is_steep = rise > run;
  const T ratio = (is_steep ? run : rise) / (is_steep ? rise : run);
  const T angle = octant_angle(rise != run ? ratio : rise == 0 ? 0 : 1, is_steep);
  return copysign(sycl::signbit(x) ? pi<T> - angle : angle, y);
}

/// asin(a) up to one half, and acos(a) / 2 above it.
template <typename T>
T folded_asin(T a) {
  const bool is_large = a > T{0.5};
  const T z = is_large ? fma(a, T{-0.5}, T{0.5}) : a * a;
  const T root = sqrt(z);
  const T s = is_large ? root : a;
  return fma(s * z, polynomial(z, coefficients<T>::asin), s);
}

template <typename T>
T asin(T x) {
  const T folded = folded_asin(fabs(x));
  return copysign(fabs(x) > T{0.5} ? fma(folded, T{-2}, pi<T> / 2) : folded, x);
}

template <typename T>
T acos(T x) {
  const T folded = copysign(folded_asin(fabs(x)), x);
  return fabs(x) > T{0.5} ? fma(folded, T{2}, x < 0 ? pi<T> : 0) : pi<T> / 2 - folded;
}

template <typename T>
T hypot(T x, T y) {
  constexpr T bound = power_of_two<T>(bias<T> / 2 - fraction_bits<T>);
  constexpr T factor = power_of_two<T>(bias<T> / 2 + fraction_bits<T> + 2);
  const T larger = at_least(fabs(x), fabs(y));
  const T scale = larger > bound ? 1 / factor : larger < 1 / bound ? factor : 1;
  const T undo = larger > bound ? factor : larger < 1 / bound ? 1 / factor : 1;
  const T a = x * scale;
  const T b = y * scale;
  const T value = sqrt(fma(a, a, b * b)) * undo;
  return fabs(x) == infinity<T> || fabs(y) == infinity<T> ? infinity<T> : value;
}

template <typename T>
T fmod(T x, T y) {
  const T divisor = fabs(y);
  // Rounding can make the quotient one too large. Either way the remainder is exact.
  const T quotient = sycl::trunc(fabs(x) / divisor);
  const T rest = fma(-quotient, divisor, fabs(x));
  T value = copysign(rest < 0 ? rest + divisor : rest, x);
  const bool is_exact = quotient < power_of_two<T>(fraction_bits<T>) && divisor < infinity<T>;
  if (!is_exact) [[unlikely]] {
    value = sycl::fmod(x, y);
  }
  return value;
}

template <typename T>
T remainder(T x, T y) {
  const T divisor = fabs(y);
  // Near a tie, rounding can pick the wrong neighbour. Either way `rest` is exact.
  const T quotient = rint(fabs(x) / divisor);
  const T rest = fma(-quotient, divisor, fabs(x));
  T value = flip_sign(2 * fabs(rest) > divisor ? rest - copysign(divisor, rest) : rest, to_bits(x));
  const bool is_exact = quotient < power_of_two<T>(fraction_bits<T> - 1) && divisor < infinity<T>;
  if (!is_exact) [[unlikely]] {
    value = sycl::remainder(x, y);
  }
  return value;
}

} // namespace kiln::devicelib::fused
