// sycl_ext_oneapi_non_uniform_groups: parts of a sub-group, under their older and newer names.
#pragma once

#include <sycl/work/group_functions.hpp>

#include <stdexcept>

namespace sycl::ext::oneapi::experimental {

template <typename Parent>
class fragment : public sycl::detail::lane_set<0> {
  template <std::size_t, typename>
  friend class chunk;
  friend sycl::detail::factory;
  fragment(std::uint64_t lanes, std::uint32_t number, std::uint32_t siblings) noexcept
      : lane_set(lanes, number, siblings) {}
};

template <std::size_t Size, typename Parent>
class chunk : public sycl::detail::lane_set<Size> {
  static_assert(Size > 0 && Size <= 64 && (Size & (Size - 1)) == 0,
                "a chunk's size must be a power of two, and at most a sub-group's");

public:
  operator fragment<Parent>() const noexcept {
    return {lanes_of(*this), this->get_group_linear_id(), this->get_group_linear_range()};
  }

private:
  friend sycl::detail::factory;
  chunk(std::uint64_t lanes, std::uint32_t number, std::uint32_t siblings) noexcept
      : sycl::detail::lane_set<Size>(lanes, number, siblings) {}
};

/// No device has one.
template <typename Parent>
class tangle_group : public sycl::detail::lane_set<0> {};

class opportunistic_group : public fragment<sub_group> {
public:
  opportunistic_group(const fragment<sub_group>& members) noexcept : fragment(members) {}
};

template <typename Parent>
using ballot_group = fragment<Parent>;
template <std::size_t Size, typename Parent>
using fixed_size_group = chunk<Size, Parent>;

template <typename T>
struct is_user_constructed_group : std::bool_constant<sycl::detail::is_lane_set<T>> {};
template <typename T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;
template <typename T>
struct is_fixed_topology_group
    : std::bool_constant<is_group_v<T> && !is_user_constructed_group_v<T>> {};
template <typename T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

template <typename Parent, sycl::detail::if_within_sub_group<Parent> = 0>
fragment<Parent> binary_partition(Parent parent, bool predicate) {
  group_barrier(parent);
  const std::uint64_t agreeing = sycl::detail::vote(parent, predicate);
  std::uint64_t all = ~0ULL >> (64 - parent.get_local_linear_range());
  if constexpr (sycl::detail::is_lane_set<Parent>)
    all = lanes_of(parent);
  return sycl::detail::factory::make<fragment<Parent>>(predicate ? agreeing : all & ~agreeing,
                                                       predicate ? 1U : 0U, 2U);
}

template <std::size_t Size, typename Parent, sycl::detail::if_within_sub_group<Parent> = 0>
chunk<Size, Parent> chunked_partition(Parent parent) {
  static_assert(!std::is_base_of_v<sycl::detail::lane_set<0>, Parent>,
                "only a sub-group or a chunk can be cut into chunks");
  if (Size > __kiln_device_sub_group_size())
    throw std::length_error("a chunk is larger than the sub-group; give the kernel "
                            "[[sycl::reqd_sub_group_size]]");
  group_barrier(parent);
  constexpr std::uint32_t size = Size;
  const std::uint64_t lanes = ~0ULL >> (64 - size) << (sycl::detail::this_lane() / size * size);
  return sycl::detail::factory::make<chunk<Size, Parent>>(
      lanes, parent.get_local_linear_id() / size, parent.get_local_linear_range() / size);
}

template <typename Parent>
auto get_ballot_group(Parent parent, bool predicate) {
  return experimental::binary_partition(parent, predicate);
}

template <std::size_t Size, typename Parent>
auto get_fixed_size_group(Parent parent) {
  return experimental::chunked_partition<Size>(parent);
}

template <typename Parent>
tangle_group<Parent> get_tangle_group(Parent) {
  throw std::logic_error("no device has aspect::ext_oneapi_tangle_group; use binary_partition "
                         "before the branch");
}

namespace this_kernel {

inline opportunistic_group get_opportunistic_group() {
  const std::uint64_t lanes = sycl::detail::names_lanes() ? __kiln_device_sub_group_active_lanes()
                                                          : __kiln_device_sub_group_ballot(true);
  return sycl::detail::factory::make<fragment<sub_group>>(lanes, 0U, 1U);
}

} // namespace this_kernel
} // namespace sycl::ext::oneapi::experimental
