// How operators and built-in functions apply to each element of a vec, a swizzle or an marray.
//
// Those three are the "arrays". Each names, as `kiln_array`, the vec or marray that holds its
// value. That type has `kiln_rebind<U>`, itself with elements of another type, and `kiln_mask`, the
// result of comparing it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace sycl::detail {

template <std::size_t Bytes>
using signed_of_size = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <typename T>
using bits_of = std::make_unsigned_t<signed_of_size<sizeof(T)>>;

template <typename T, typename = void>
struct array_traits {
  using type = void;
  static constexpr std::size_t size = 0;
};

template <typename T>
struct array_traits<T, std::void_t<typename T::kiln_array>> {
  using type = typename T::kiln_array;
  static constexpr std::size_t size = T::size();
};

template <typename T>
inline constexpr bool is_array = array_traits<T>::size != 0;

template <typename First, typename... Rest>
struct widest : array_traits<First> {};

template <typename A, typename B, typename... Rest>
struct widest<A, B, Rest...>
    : widest<std::conditional_t<(array_traits<B>::size > array_traits<A>::size), B, A>, Rest...> {};

/// The first of the longest arrays among the arguments. Ill-formed if there is none.
template <typename... Args>
using common_array = typename widest<Args...>::type::kiln_array;

/// Whether `T` is an array of the kind and length of `Array`.
template <typename T, typename Array>
inline constexpr bool has_shape_of =
    std::is_same_v<typename array_traits<T>::type,
                   typename Array::template kiln_rebind<
                       typename std::conditional_t<is_array<T>, T, Array>::value_type>>;

/// Element `i` of an argument that is shaped like `Array`. Any other is a `Scalar` for all
/// elements.
template <
    typename Array, typename Scalar = typename Array::value_type, typename T,
    typename = std::enable_if_t<has_shape_of<T, Array> || std::is_convertible_v<const T&, Scalar>>>
constexpr auto element(const T& argument, [[maybe_unused]] std::size_t i) {
  if constexpr (has_shape_of<T, Array>) {
    return argument[i];
  } else {
    return static_cast<Scalar>(argument);
  }
}

/// What a test gives for one element of `Mask`: all bits set in a vec, and `true` in an marray.
template <typename Mask>
constexpr typename Mask::value_type truth(bool value) {
  return static_cast<typename Mask::value_type>(value ? -1 : 0);
}

} // namespace sycl::detail

/// Arrays must end up in registers, so their loops are always unrolled.
#define KILN_FOR_ELEMENTS(i, count)                                                                \
  _Pragma("unroll") for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i)

/// Extends the scalar overloads of `space::name`, which come first, to arrays. A scalar among the
/// arguments is converted to `Scalar`, which may mention the array type `V`.
#define KILN_ELEMENTWISE_WITH(space, name, Scalar)                                                 \
  template <typename... Args, typename V = detail::common_array<Args...>,                          \
            typename T = decltype(space::name(                                                     \
                detail::element<V, Scalar>(std::declval<const Args&>(), 0)...))>                   \
  typename V::template kiln_rebind<T> name(const Args&... args) {                                  \
    typename V::template kiln_rebind<T> result{};                                                  \
    KILN_FOR_ELEMENTS(i, V::size()) {                                                              \
      result[i] = space::name(detail::element<V, Scalar>(args, i)...);                             \
    }                                                                                              \
    return result;                                                                                 \
  }

#define KILN_ELEMENTWISE(name) KILN_ELEMENTWISE_WITH(sycl, name, typename V::value_type)
