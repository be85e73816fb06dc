// The common functions.
#pragma once

#include <sycl/numeric/integer.hpp>
#include <sycl/numeric/math.hpp>

namespace sycl {

// SYCL 1.2.1 had `abs` for floating-point types, and programs still use it.
template <typename T, std::enable_if_t<detail::is_floating<T>, int> = 0>
T abs(T x) {
  return sycl::fabs(x);
}
KILN_ELEMENTWISE(abs)

KILN_FLOAT_FORMULA(max, binary, x < y ? y : x)
KILN_FLOAT_FORMULA(min, binary, y < x ? y : x)
KILN_FLOAT_FORMULA(clamp, ternary, fmin(fmax(x, y), z))
KILN_FLOAT_FORMULA(degrees, unary, decltype(x)(57.295779513082320877) * x)
KILN_FLOAT_FORMULA(radians, unary, decltype(x)(0.017453292519943295769) * x)
KILN_FLOAT_FORMULA(mix, ternary, x + (y - x) * z)
KILN_FLOAT_FORMULA(step, binary, y < x ? 0 : 1)
KILN_FLOAT_FORMULA(sign, unary, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)

namespace detail {

template <typename T>
T smooth(T position) {
  const T t = sycl::clamp(position, T{0}, T{1});
  return t * t * (3 - 2 * t);
}

} // namespace detail

KILN_FLOAT_FORMULA(smoothstep, ternary, detail::smooth((z - x) / (y - x)))

} // namespace sycl
