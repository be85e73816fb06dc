// The common functions.
#pragma once

#include <sycl/numeric/integer.hpp>
#include <sycl/numeric/math.hpp>

namespace sycl {
namespace detail {

float float_overload(float, float = 0, float = 0);
double float_overload(double, double = 0, double = 0);

/// The type in which a common function works. The specification wants all arguments of one type.
/// Floats and doubles also mix with whatever the maths functions accept, as in `max(x, 0)`.
template <typename... Args>
using common_float =
    std::enable_if_t<!(is_array<Args> || ...) &&
                         (std::is_same_v<Args, half> || ...) == (std::is_same_v<Args, half> && ...),
                     std::conditional_t<(std::is_same_v<Args, half> && ...), half,
                                        decltype(detail::float_overload(std::declval<Args>()...))>>;

template <typename T>
T smooth(T position) {
  const T t = sycl::fmin(sycl::fmax(position, T{0}), T{1});
  return t * t * (3 - 2 * t);
}

} // namespace detail

// In a formula, `x`, `y` and `z` are the arguments as the type `T`.
#define KILN_COMMON_1(name, formula)                                                               \
  template <typename X, typename T = detail::common_float<X>>                                      \
  T name(X first) {                                                                                \
    const T x = first;                                                                             \
    return formula;                                                                                \
  }                                                                                                \
  KILN_ELEMENTWISE(name)
#define KILN_COMMON_2(name, formula)                                                               \
  template <typename X, typename Y, typename T = detail::common_float<X, Y>>                       \
  T name(X first, Y second) {                                                                      \
    const T x = first, y = second;                                                                 \
    return formula;                                                                                \
  }                                                                                                \
  KILN_ELEMENTWISE(name)
#define KILN_COMMON_3(name, formula)                                                               \
  template <typename X, typename Y, typename Z, typename T = detail::common_float<X, Y, Z>>        \
  T name(X first, Y second, Z third) {                                                             \
    const T x = first, y = second, z = third;                                                      \
    return formula;                                                                                \
  }                                                                                                \
  KILN_ELEMENTWISE(name)

KILN_COMMON_1(abs, sycl::fabs(x)) // From SYCL 1.2.1.
KILN_COMMON_1(degrees, static_cast<T>(57.295779513082320877) * x)
KILN_COMMON_1(radians, static_cast<T>(0.017453292519943295769) * x)
KILN_COMMON_1(sign, x > 0 ? T{1} : x < 0 ? T{-1} : x == 0 ? x : T{0})
KILN_COMMON_2(max, x < y ? y : x)
KILN_COMMON_2(min, y < x ? y : x)
KILN_COMMON_2(step, y < x ? 0 : 1)
KILN_COMMON_3(clamp, sycl::fmin(sycl::fmax(x, y), z))
KILN_COMMON_3(mix, x + (y - x) * z)
KILN_COMMON_3(smoothstep, detail::smooth((z - x) / (y - x)))

#undef KILN_COMMON_1
#undef KILN_COMMON_2
#undef KILN_COMMON_3

// The specification gives these one template parameter, the array's type. It is never deduced here,
// so a call that does not name it takes the general form.
template <typename T>
typename T::kiln_array step(typename T::value_type edge, const typename T::kiln_array& x) {
  return sycl::step(edge, x);
}

template <typename T>
typename T::kiln_array smoothstep(typename T::value_type edge0, typename T::value_type edge1,
                                  const typename T::kiln_array& x) {
  return sycl::smoothstep(edge0, edge1, x);
}

} // namespace sycl
