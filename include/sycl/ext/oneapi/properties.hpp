// sycl_ext_oneapi_properties: lists of properties that are known at compile time.
#pragma once

#include <sycl/detail/config.hpp>

#include <array>
#include <type_traits>

namespace sycl::detail {

/// A list holds its properties in this order, however they were given.
enum class static_property {
  device_image_scope,
  host_access,
  work_group_size,
  work_group_size_hint,
  sub_group_size,
  device_has,
  data_placement,
  contiguous_memory,
  full_group,
  alignment
};

/// The base of a key. If `IsList`, its properties take any number of values.
template <static_property Rank, bool IsList = false>
struct static_key {
  static constexpr static_property kiln_rank = Rank;
  static constexpr bool kiln_is_list = IsList;
};

template <bool IsList, typename... Constants>
struct property_contents {};
template <typename Constant>
struct property_contents<false, Constant> {
  using value_t = typename Constant::value_type;
  static constexpr value_t value = Constant::value;
};
template <typename T, T... Values>
struct property_contents<true, std::integral_constant<T, Values>...> {
  static constexpr std::array<T, sizeof...(Values)> value{Values...};
  constexpr T operator[](int index) const { return value[index]; }
};

/// Which of `Properties` takes the place of `Given`, once they are sorted.
template <typename Given, typename... Properties>
constexpr std::size_t sorted_index() {
  constexpr bool is_given[] = {std::is_same_v<Given, Properties>...};
  constexpr static_property ranks[] = {Properties::key_t::kiln_rank...};
  for (std::size_t index = 0; index < sizeof...(Properties); ++index) {
    if (is_given[(std::size_t{Properties::key_t::kiln_rank < ranks[index]} + ...)])
      return index;
  }
  return 0; // A key is there twice, which the list refuses.
}

template <typename T, typename... Others>
inline constexpr std::size_t count_of_type = (std::size_t{std::is_same_v<T, Others>} + ... + 0);

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Key, typename... Values>
struct property_value : sycl::detail::property_contents<Key::kiln_is_list, Values...> {
  using key_t = Key;
};

template <typename Key, typename... A, typename... B>
constexpr bool operator==(property_value<Key, A...>, property_value<Key, B...>) {
  return std::is_same_v<property_value<Key, A...>, property_value<Key, B...>>;
}
template <typename Key, typename... A, typename... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <typename T, typename = void>
struct is_property_key : std::false_type {};
template <typename T>
struct is_property_key<T, std::void_t<decltype(T::kiln_rank)>> : std::true_type {};
template <typename T>
inline constexpr bool is_property_key_v = is_property_key<T>::value;

template <typename Key, typename Object>
struct is_property_key_of : std::false_type {};
template <typename Key, typename Object>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, Object>::value;

template <typename T>
struct is_property_value : std::false_type {};
template <typename Key, typename... Values>
struct is_property_value<property_value<Key, Values...>> : std::true_type {};
template <typename T>
struct is_property_value<const T> : is_property_value<T> {};
template <typename T>
inline constexpr bool is_property_value_v = is_property_value<T>::value;

template <typename T, typename Object, bool = is_property_value_v<T>>
struct is_property_value_of : std::false_type {};
template <typename T, typename Object>
struct is_property_value_of<T, Object, true> : is_property_key_of<typename T::key_t, Object> {};
template <typename T, typename Object>
inline constexpr bool is_property_value_of_v = is_property_value_of<T, Object>::value;

template <typename... Properties>
class properties {
  static_assert(
      ((sycl::detail::count_of_type<typename Properties::key_t, typename Properties::key_t...> ==
        1) &&
       ...),
      "a list can hold each property only once");

  struct all : Properties... {};
  template <typename Key, typename... Values>
  static constexpr property_value<Key, Values...> find(property_value<Key, Values...> found) {
    return found;
  }

public:
  constexpr properties() = default;
  template <typename... Given,
            std::enable_if_t<(sycl::detail::count_of_type<Given, Properties...> && ...), int> = 0>
  constexpr properties(Given...) {}

  template <typename Key>
  static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Properties::key_t> || ...);
  }
  template <typename Key>
  static constexpr auto get_property() {
    return find<Key>(all{});
  }
};

template <typename... Given, std::enable_if_t<(is_property_value_v<Given> && ...), int> = 0>
properties(Given...)
    -> properties<__type_pack_element<sycl::detail::sorted_index<Given, Given...>(), Given...>...>;

using empty_properties_t = properties<>;

template <typename T>
struct is_property_list : std::false_type {};
template <typename... Properties>
struct is_property_list<properties<Properties...>> : std::true_type {};
template <typename T>
struct is_property_list<const T> : is_property_list<T> {};
template <typename T>
inline constexpr bool is_property_list_v = is_property_list<T>::value;

} // namespace sycl::ext::oneapi::experimental
