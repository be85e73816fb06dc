// The maths functions that give a second result through a pointer.
#pragma once

#include <sycl/numeric/math.hpp>

namespace sycl {
namespace detail {

/// `T`, but not instantiated with until the function that names it is.
template <typename Parameter, typename T>
using depending_on = std::conditional_t<std::is_void_v<Parameter>, void, T>;

template <typename First, typename Second>
struct two_results {
  First first;
  Second second;
};

template <typename T>
two_results<T, T> modf(T x) {
  const T whole = sycl::trunc(x);
  return {sycl::copysign(x == whole ? T(0) : x - whole, x), whole};
}

template <typename T>
two_results<T, T> fract(T x) {
  constexpr T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
  const T whole = sycl::floor(x);
  const T rest = x - whole;
  const bool keeps_sign = x == 0 || sycl::fabs(x) == std::numeric_limits<T>::infinity();
  return {keeps_sign ? sycl::copysign(T(0), x) : rest > below_one ? below_one : rest, whole};
}

template <typename T>
two_results<T, int> frexp(T x) {
  int exponent = 0;
  if constexpr (std::is_same_v<T, double>) {
    return {__builtin_frexp(x, &exponent), exponent};
  } else {
    return {__builtin_frexpf(x, &exponent), exponent};
  }
}

template <typename T>
two_results<T, int> lgamma_r(T x) {
  const T whole = sycl::floor(x);
  const bool is_negative = x == 0 ? sycl::copysign(T(1), x) < 0
                                  : x < 0 && x != whole && sycl::floor(whole / 2) * 2 != whole;
  return {sycl::lgamma(x), is_negative ? -1 : 1};
}

template <typename T>
two_results<T, T> sincos(T x) {
  return {sycl::sin(x), sycl::cos(x)};
}

/// SYCL wants seven bits of the quotient, where libm gives three.
template <typename T>
two_results<T, int> remquo(T x, T y) {
  using wide = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const wide divisor = sycl::fabs(y);
  const wide part = sycl::fmod(static_cast<wide>(sycl::fabs(x)), 128 * divisor);
  const wide rest = sycl::remainder(part, divisor);
  const wide quotient = sycl::rint(part / divisor - rest / divisor);
  const int bits = quotient >= 0 ? static_cast<int>(quotient) & 127 : 0;
  return {sycl::copysign(wide{1}, static_cast<wide>(x)) * rest, (x < 0) != (y < 0) ? -bits : bits};
}

template <typename Ptr, typename Results>
auto store_second(const Ptr& ptr, Results results) {
  *ptr = results.second;
  return results.first;
}

/// Applies `function`, which returns two results, to each element.
template <typename V, typename Ptr, typename Function, typename... Args>
V map_two_results(const Ptr& ptr, Function function, const Args&... args) {
  V first{};
  typename V::template kiln_rebind<decltype(function(args[0]...).second)> second{};
  KILN_FOR_ELEMENTS(i, V::size()) {
    const auto results = function(args[i]...);
    first[i] = results.first;
    second[i] = results.second;
  }
  *ptr = second;
  return first;
}

} // namespace detail

#define KILN_PAIR_OVERLOAD(name, T)                                                                \
  template <typename Ptr>                                                                          \
  T name(T x, Ptr ptr) {                                                                           \
    return detail::store_second(ptr, detail::name<detail::depending_on<Ptr, T>>(x));               \
  }
#define KILN_PAIR_FUNCTION(name)                                                                   \
  KILN_PAIR_OVERLOAD(name, float)                                                                  \
  KILN_PAIR_OVERLOAD(name, double)                                                                 \
  KILN_PAIR_OVERLOAD(name, half)                                                                   \
  template <typename T, typename Ptr, typename V = typename T::kiln_array>                         \
  V name(const T& x, Ptr ptr) {                                                                    \
    return detail::map_two_results<V>(ptr, [](auto e) { return detail::name(e); }, x);             \
  }
KILN_PAIR_FUNCTION(fract)
KILN_PAIR_FUNCTION(frexp)
KILN_PAIR_FUNCTION(lgamma_r)
KILN_PAIR_FUNCTION(modf)
KILN_PAIR_FUNCTION(sincos)
#undef KILN_PAIR_FUNCTION
#undef KILN_PAIR_OVERLOAD

#define KILN_REMQUO(T)                                                                             \
  template <typename Ptr>                                                                          \
  T remquo(T x, T y, Ptr quo) {                                                                    \
    return detail::store_second(quo, detail::remquo<detail::depending_on<Ptr, T>>(x, y));          \
  }
KILN_REMQUO(float)
KILN_REMQUO(double)
KILN_REMQUO(half)
#undef KILN_REMQUO

template <typename T, typename U, typename Ptr, typename V = typename T::kiln_array,
          std::enable_if_t<std::is_same_v<V, typename U::kiln_array>, int> = 0>
V remquo(const T& x, const U& y, Ptr quo) {
  return detail::map_two_results<V>(quo, [](auto a, auto b) { return detail::remquo(a, b); }, x, y);
}

} // namespace sycl
