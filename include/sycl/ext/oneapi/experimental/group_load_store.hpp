// sycl_ext_oneapi_group_load_store: a group moves a block between memory and its work-items.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/numeric/span.hpp>
#include <sycl/numeric/vec.hpp>
#include <sycl/work/group.hpp>

namespace sycl::ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };

struct data_placement_key
    : sycl::detail::static_key<sycl::detail::static_property::data_placement> {
  template <data_placement_enum Type>
  using value_t =
      property_value<data_placement_key, std::integral_constant<data_placement_enum, Type>>;
};
template <data_placement_enum Type>
inline constexpr data_placement_key::value_t<Type> data_placement;
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;

// The other three are promises that an implementation may ignore.
struct contiguous_memory_key
    : sycl::detail::static_key<sycl::detail::static_property::contiguous_memory> {
  using value_t = property_value<contiguous_memory_key>;
};
inline constexpr contiguous_memory_key::value_t contiguous_memory;

struct full_group_key : sycl::detail::static_key<sycl::detail::static_property::full_group> {
  using value_t = property_value<full_group_key>;
};
inline constexpr full_group_key::value_t full_group;

struct alignment_key : sycl::detail::static_key<sycl::detail::static_property::alignment> {
  template <int Bytes>
  using value_t = property_value<alignment_key, std::integral_constant<int, Bytes>>;
};
template <int Bytes>
inline constexpr alignment_key::value_t<Bytes> alignment;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Calls `move(own, shared)` with the two places of each of a work-item's `Count` elements. Other
/// work-items may touch the same memory before and after, as around any group function.
template <std::size_t Count, typename Properties, typename Group, typename Move>
void move_block(Group whole, const Move& move) {
  namespace names = ext::oneapi::experimental;
  static_assert(Count != dynamic_extent, "a group's load or store needs a span of static extent");
  bool is_striped = false;
  if constexpr (Properties::template has_property<names::data_placement_key>()) {
    is_striped = Properties::template get_property<names::data_placement_key>() ==
                 names::data_placement_striped;
  }
  const std::size_t own = whole.get_local_linear_id();
  group_barrier(whole);
  KILN_FOR_ELEMENTS(i, Count) {
    move(i, is_striped ? own + i * whole.get_local_linear_range() : own * Count + i);
  }
  group_barrier(whole);
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Group, typename Iterator, typename T, std::size_t Count,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_load(Group whole, Iterator from, span<T, Count> to, Properties = {}) {
  detail::move_block<Count, Properties>(
      whole, [&](std::size_t own, std::size_t shared) { to[own] = from[shared]; });
}
template <typename Group, typename Iterator, typename T, int Count,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_load(Group whole, Iterator from, vec<T, Count>& to, Properties list = {}) {
  experimental::group_load(whole, from, span<T, Count>(&to[0], Count), list);
}
template <typename Group, typename Iterator, typename T, typename Properties = empty_properties_t,
          detail::if_group<Group> = 0>
void group_load(Group whole, Iterator from, T& to, Properties list = {}) {
  experimental::group_load(whole, from, span<T, 1>(&to, 1), list);
}

template <typename Group, typename T, std::size_t Count, typename Iterator,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_store(Group whole, span<T, Count> from, Iterator to, Properties = {}) {
  detail::move_block<Count, Properties>(
      whole, [&](std::size_t own, std::size_t shared) { to[shared] = from[own]; });
}
template <typename Group, typename T, int Count, typename Iterator,
          typename Properties = empty_properties_t, detail::if_group<Group> = 0>
void group_store(Group whole, const vec<T, Count>& from, Iterator to, Properties list = {}) {
  experimental::group_store(whole, span<const T, Count>(&from[0], Count), to, list);
}
template <typename Group, typename T, typename Iterator, typename Properties = empty_properties_t,
          detail::if_group<Group> = 0>
void group_store(Group whole, const T& from, Iterator to, Properties list = {}) {
  experimental::group_store(whole, span<const T, 1>(&from, 1), to, list);
}

} // namespace sycl::ext::oneapi::experimental
