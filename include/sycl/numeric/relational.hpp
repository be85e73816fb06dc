// The relational functions.
#pragma once

#include <sycl/numeric/overloads.hpp>

namespace sycl {

#define KILN_TEST_WITH_HALF(name, signature, test, for_half)                                       \
  KILN_OVERLOAD(bool, name, signature, float, test)                                                \
  KILN_OVERLOAD(bool, name, signature, double, test)                                               \
  KILN_OVERLOAD(bool, name, signature, half, for_half)                                             \
  template <typename... Args, typename V = detail::common_array<Args...>,                          \
            typename =                                                                             \
                decltype(sycl::name(detail::element<V>(std::declval<const Args&>(), 0)...))>       \
  typename V::kiln_mask name(const Args&... args) {                                                \
    typename V::kiln_mask result{};                                                                \
    KILN_FOR_ELEMENTS(i, V::size()) {                                                              \
      result[i] = detail::truth<decltype(result)>(sycl::name(detail::element<V>(args, i)...));     \
    }                                                                                              \
    return result;                                                                                 \
  }
#define KILN_TEST(name, signature, test)                                                           \
  KILN_TEST_WITH_HALF(name, signature, test, sycl::name KILN_WIDENED_##signature)
KILN_TEST(isequal, binary, x == y)
KILN_TEST(isnotequal, binary, x != y)
KILN_TEST(isgreater, binary, x > y)
KILN_TEST(isgreaterequal, binary, x >= y)
KILN_TEST(isless, binary, x < y)
KILN_TEST(islessequal, binary, x <= y)
KILN_TEST(islessgreater, binary, __builtin_islessgreater(x, y))
KILN_TEST(isordered, binary, !__builtin_isunordered(x, y))
KILN_TEST(isunordered, binary, __builtin_isunordered(x, y))
KILN_TEST(isfinite, unary, __builtin_isfinite(x))
KILN_TEST(isinf, unary, __builtin_isinf(x))
KILN_TEST(isnan, unary, __builtin_isnan(x))
KILN_TEST(signbit, unary, __builtin_signbit(x))
KILN_TEST_WITH_HALF(isnormal, unary, __builtin_isnormal(x),
                    __builtin_isnormal(__builtin_bit_cast(_Float16, x)))
#undef KILN_TEST
#undef KILN_TEST_WITH_HALF

namespace detail {

template <typename T>
inline constexpr bool is_number = std::is_integral_v<T> || is_floating<T>;

/// A Boolean's value, or the top bit of an integer.
template <typename T>
constexpr bool is_set(T x) {
  if constexpr (std::is_same_v<T, bool>) {
    return x;
  } else {
    return static_cast<signed_of_size<sizeof(T)>>(x) < 0;
  }
}

/// `bool` for an marray of integers and `int` for a vec of them.
template <typename T, typename V = typename T::kiln_array>
using any_result = std::enable_if_t<
    std::is_integral_v<typename V::value_type>,
    std::conditional_t<std::is_same_v<typename V::kiln_mask::value_type, bool>, bool, int>>;

} // namespace detail

#define KILN_FOLD_BITS(name, start, op)                                                            \
  template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>                          \
  bool name(T x) {                                                                                 \
    return detail::is_set(x);                                                                      \
  }                                                                                                \
  template <typename T>                                                                            \
  detail::any_result<T> name(const T& x) {                                                         \
    bool result = start;                                                                           \
    KILN_FOR_ELEMENTS(i, T::size()) { result op detail::is_set(x[i]); }                            \
    return result;                                                                                 \
  }
KILN_FOLD_BITS(any, false, |=)
KILN_FOLD_BITS(all, true, &=)
#undef KILN_FOLD_BITS

template <
    typename T, typename U, typename W,
    std::enable_if_t<detail::is_number<T> && std::is_same_v<T, U> && std::is_same_v<T, W>, int> = 0>
T bitselect(T a, U b, W c) {
  using bits = detail::bits_of<T>;
  const auto mask = __builtin_bit_cast(bits, c);
  return __builtin_bit_cast(T, static_cast<bits>((__builtin_bit_cast(bits, a) & ~mask) |
                                                 (__builtin_bit_cast(bits, b) & mask)));
}
KILN_ELEMENTWISE(bitselect)

template <typename T, std::enable_if_t<detail::is_number<T>, int> = 0>
T select(T a, T b, bool c) {
  return c ? b : a;
}

template <
    typename T, typename U, typename Mask, typename V = typename T::kiln_array,
    std::enable_if_t<std::is_same_v<V, typename U::kiln_array> && detail::has_shape_of<Mask, V> &&
                         std::is_integral_v<typename Mask::value_type>,
                     int> = 0>
V select(const T& a, const U& b, const Mask& c) {
  V result{};
  KILN_FOR_ELEMENTS(i, V::size()) { result[i] = detail::is_set(c[i]) ? b[i] : a[i]; }
  return result;
}

} // namespace sycl
