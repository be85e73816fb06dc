// Lists of properties that are known at compile time, for the extensions that take one.
#pragma once

#include <sycl/detail/config.hpp>

#include <type_traits>

namespace sycl::ext::oneapi::experimental {

template <typename Key, typename... Values>
struct property_value {
  using key_t = Key;
};
template <typename Key, typename ValueConstant>
struct property_value<Key, ValueConstant> {
  using key_t = Key;
  using value_t = typename ValueConstant::value_type;
  static constexpr value_t value = ValueConstant::value;
};

template <typename Key, typename... A, typename... B>
constexpr bool operator==(property_value<Key, A...>, property_value<Key, B...>) {
  return std::is_same_v<property_value<Key, A...>, property_value<Key, B...>>;
}
template <typename Key, typename... A, typename... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <typename... Properties>
class properties {
  /// A key that is missing, or there twice, fails the deduction.
  struct all : Properties... {};
  template <typename Key, typename... Values>
  static constexpr property_value<Key, Values...> find(property_value<Key, Values...> found) {
    return found;
  }

public:
  constexpr properties(Properties...) {}
  template <std::size_t Count = sizeof...(Properties), std::enable_if_t<Count != 0, int> = 0>
  constexpr properties() {}

  template <typename Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Properties::key_t> || ...);
  }
  template <typename Key>
  static constexpr auto get_property() {
    return find<Key>(all{});
  }
};

using empty_properties_t = properties<>;

} // namespace sycl::ext::oneapi::experimental
