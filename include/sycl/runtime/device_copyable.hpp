// sycl::is_device_copyable: the types that may be copied to a device byte for byte.
#pragma once

#include <sycl/detail/features.hpp>

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sycl {

template <typename T>
struct is_device_copyable : std::is_trivially_copyable<T> {};
template <typename T>
inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

namespace detail {
template <typename... Ts>
using all_device_copyable = std::bool_constant<(is_device_copyable<Ts>::value && ...)>;
}

#define KILN_COPYABLE_WITH(qualifiers)                                                             \
  template <typename T>                                                                            \
  struct is_device_copyable<T qualifiers> : is_device_copyable<T> {};                              \
  template <typename T, std::size_t N>                                                             \
  struct is_device_copyable<T qualifiers[N]> : is_device_copyable<T> {};
KILN_COPYABLE_WITH(const)
KILN_COPYABLE_WITH(volatile)
KILN_COPYABLE_WITH(const volatile)
#undef KILN_COPYABLE_WITH

template <typename T, std::size_t N>
struct is_device_copyable<T[N]> : is_device_copyable<T> {};
template <typename T, std::size_t N>
struct is_device_copyable<std::array<T, N>>
    : std::bool_constant<N == 0 || is_device_copyable_v<T>> {};
template <typename T>
struct is_device_copyable<std::optional<T>> : is_device_copyable<T> {};
template <typename T, typename U>
struct is_device_copyable<std::pair<T, U>> : detail::all_device_copyable<T, U> {};
template <typename... Ts>
struct is_device_copyable<std::tuple<Ts...>> : detail::all_device_copyable<Ts...> {};
template <typename... Ts>
struct is_device_copyable<std::variant<Ts...>> : detail::all_device_copyable<Ts...> {};

} // namespace sycl
