// The group functions and algorithms that work on one value from each work-item.
#pragma once

#include <sycl/work/collective.hpp>
#include <sycl/work/functional.hpp>

namespace sycl {
namespace detail {

template <typename Group>
using if_within_sub_group = std::enable_if_t<is_within_sub_group<Group>, int>;

/// Makes `Op` return `T`, which a transparent function object does not for narrow integers.
template <typename T, typename Op>
struct typed_operation {
  T operator()(const T& x, const T& y) const { return static_cast<T>(op(x, y)); }
  Op op;
};

/// Extends the known identities to each element of a vec or marray.
template <typename T, typename Op>
constexpr T scan_identity() {
  if constexpr (has_known_identity_v<Op, T>) {
    return known_identity_v<Op, T>;
  } else if constexpr (operation_of<Op> == operation::other) {
    static_assert(sizeof(T) == 0, "this operation has no known identity: pass an initial value");
  } else if constexpr (std::is_arithmetic_v<T>) {
    return identity_value<T, operation_of<Op>>();
  } else {
    return T(identity_value<typename T::value_type, operation_of<Op>>());
  }
}

/// A shuffle that also orders the sub-group's accesses to memory, as every group function must.
template <typename Group, typename T>
T exchange(Group g, const T& x, std::size_t member) {
  group_barrier(g);
  const auto index = static_cast<std::uint32_t>(member);
  if constexpr (is_lane_set<Group>) {
    static_assert(is_device_copyable_v<T>, "work-items can exchange only device-copyable types");
    return detail::shuffle_among(lanes_of(g), x, lane_of_member(g, index));
  } else {
    return detail::shuffle(x, index);
  }
}

/// The lanes of those members for which `predicate` holds.
template <typename Group>
std::uint64_t vote([[maybe_unused]] Group g, bool predicate) {
  if constexpr (is_lane_set<Group>)
    return detail::vote_among(lanes_of(g), predicate);
  else
    return __kiln_device_sub_group_ballot(predicate);
}

template <typename Group, typename T, typename Op>
T scan_members(Group g, T value, const Op& op) {
  const std::uint32_t own = g.get_local_linear_id();
  for (std::uint32_t distance = 1; distance < g.get_local_linear_range(); distance *= 2) {
    const T earlier = detail::exchange(g, value, own >= distance ? own - distance : own);
    if (own >= distance)
      value = op(earlier, value);
  }
  return value;
}

template <typename Group, typename T, typename Op>
scan_result<T> scan([[maybe_unused]] Group g, const T& x, const Op& op) {
  if constexpr (is_lane_set<Group>) {
    const T inclusive = detail::scan_members(g, x, op);
    return {inclusive,
            detail::exchange(g, inclusive, g.leader() ? 0 : g.get_local_linear_id() - 1)};
  } else {
    return detail::scan_whole<Group>(x, op);
  }
}

/// Combines the values of the first `count` work-items, and gives all the result.
template <typename Group, typename T, typename Op>
T reduce_first([[maybe_unused]] Group g, const T& x, std::uint32_t count, const Op& op) {
  if constexpr (is_lane_set<Group>)
    return detail::exchange(g, detail::scan_members(g, x, op), count - 1);
  else if constexpr (is_sub_group<Group>)
    return detail::exchange(g, detail::reduce_lanes(x, count, op), 0);
  else
    return detail::reduce_in_group(x, count, op);
}

} // namespace detail

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast([[maybe_unused]] Group g, T x, typename Group::linear_id_type source = 0) {
  static_assert(is_device_copyable_v<T>, "work-items can exchange only device-copyable types");
  if constexpr (detail::is_within_sub_group<Group>)
    return detail::exchange(g, x, source);
  else
    return detail::broadcast_in_group(x, static_cast<std::uint32_t>(source));
}

template <typename Group, typename T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::id_type source) {
  using linear_id = typename Group::linear_id_type;
  return sycl::group_broadcast(
      g, x, static_cast<linear_id>(detail::linearize(source, g.get_local_range())));
}

template <typename Group, typename T, detail::if_within_sub_group<Group> = 0>
T shift_group_left(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::exchange(g, x, g.get_local_linear_id() + delta);
}

template <typename Group, typename T, detail::if_within_sub_group<Group> = 0>
T shift_group_right(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::exchange(g, x, g.get_local_linear_id() - delta);
}

template <typename Group, typename T, detail::if_within_sub_group<Group> = 0>
T permute_group_by_xor(Group g, T x, typename Group::linear_id_type mask) {
  return detail::exchange(g, x, g.get_local_linear_id() ^ mask);
}

template <typename Group, typename T, detail::if_within_sub_group<Group> = 0>
T select_from_group(Group g, T x, typename Group::id_type source) {
  return detail::exchange(g, x, source[0]);
}

template <typename Group, detail::if_group<Group> = 0>
bool any_of_group([[maybe_unused]] Group g, bool condition) {
  if constexpr (detail::is_within_sub_group<Group>) {
    group_barrier(g);
    return detail::vote(g, condition) != 0;
  } else {
    return detail::reduce_in_group<std::uint32_t>(condition, detail::local_count(),
                                                  bit_or<std::uint32_t>()) != 0;
  }
}

template <typename Group, detail::if_group<Group> = 0>
bool all_of_group(Group g, bool condition) {
  return !sycl::any_of_group(g, !condition);
}

template <typename Group, detail::if_group<Group> = 0>
bool none_of_group(Group g, bool condition) {
  return !sycl::any_of_group(g, condition);
}

#define KILN_WITH_PREDICATE(name)                                                                  \
  template <typename Group, typename T, typename Predicate, detail::if_group<Group> = 0>           \
  bool name(Group g, T x, Predicate predicate) {                                                   \
    return sycl::name(g, static_cast<bool>(predicate(x)));                                         \
  }
KILN_WITH_PREDICATE(any_of_group)
KILN_WITH_PREDICATE(all_of_group)
KILN_WITH_PREDICATE(none_of_group)
#undef KILN_WITH_PREDICATE

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T reduce_over_group(Group g, T x, Op op) {
  return detail::reduce_first(g, x, static_cast<std::uint32_t>(g.get_local_linear_range()),
                              detail::typed_operation<T, Op>{op});
}

template <typename Group, typename V, typename T, typename Op, detail::if_group<Group> = 0>
T reduce_over_group(Group g, V x, T init, Op op) {
  return static_cast<T>(op(init, sycl::reduce_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, T x, Op op) {
  return detail::scan(g, x, detail::typed_operation<T, Op>{op}).inclusive;
}

template <typename Group, typename V, typename T, typename Op, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, V x, Op op, T init) {
  return static_cast<T>(op(init, sycl::inclusive_scan_over_group(g, static_cast<T>(x), op)));
}

template <typename Group, typename T, typename Op, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, T x, Op op) {
  const T before = detail::scan(g, x, detail::typed_operation<T, Op>{op}).exclusive;
  return g.leader() ? detail::scan_identity<T, Op>() : before;
}

template <typename Group, typename V, typename T, typename Op, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, V x, T init, Op op) {
  const T before = detail::scan(g, static_cast<T>(x), detail::typed_operation<T, Op>{op}).exclusive;
  return g.leader() ? init : static_cast<T>(op(init, before));
}

} // namespace sycl
