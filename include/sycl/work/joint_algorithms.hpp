// The group algorithms that work on a range of memory.
//
// On a CPU the first sub-group, or the first work-item, walks the whole range: the rest of the
// group would run on the same thread, after it.
#pragma once

#include <sycl/work/group_functions.hpp>

namespace sycl {
namespace detail {

template <typename Pointer>
using pointee = std::remove_cv_t<std::remove_reference_t<decltype(*std::declval<Pointer>())>>;

/// Combines `count` elements, at least one.
template <typename T, typename Group, typename Pointer, typename Op>
T joint_reduce(Group g, Pointer first, std::size_t count, const Op& op) {
  if constexpr (!is_within_sub_group<Group>) {
    if (__kiln_device_is_cpu()) {
      T total = static_cast<T>(*first);
      if (in_first_sub_group())
        total = detail::reduce_memory<T>(first, count, op);
      return detail::broadcast_in_group(total, 0);
    }
  }
  const std::size_t size = g.get_local_linear_range();
  const T own = detail::reduce_strided<T, Pointer, std::size_t>(first, count,
                                                                g.get_local_linear_id(), size, op);
  return detail::reduce_first(g, own, static_cast<std::uint32_t>(smaller(count, size)), op);
}

/// Scans `count` elements onto `carry`. `out` may be `in`.
template <bool Inclusive, typename Group, typename In, typename Out, typename T, typename Op>
void joint_scan(Group g, In in, std::size_t count, Out out, T carry, const Op& op) {
  if (__kiln_device_is_cpu()) {
    if (g.leader()) {
      for (std::size_t i = 0; i < count; ++i) {
        const T next = op(carry, static_cast<T>(in[i]));
        out[i] = static_cast<pointee<Out>>(Inclusive ? next : carry);
        carry = next;
      }
    }
  } else {
    const auto size = g.get_local_linear_range();
    for (std::size_t base = 0; base < count; base += size) {
      const std::size_t i = base + g.get_local_linear_id();
      // Work-items past the end come last, so what they add reaches no element.
      const scan_result<T> own = detail::scan(g, i < count ? static_cast<T>(in[i]) : carry, op);
      const T inclusive = op(carry, own.inclusive);
      if (i < count)
        out[i] = static_cast<pointee<Out>>(Inclusive    ? inclusive
                                           : g.leader() ? carry
                                                        : op(carry, own.exclusive));
      carry = sycl::group_broadcast(g, inclusive, size - 1);
    }
  }
  group_barrier(g);
}

} // namespace detail

template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_any_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  group_barrier(g);
  const auto count = static_cast<std::size_t>(last - first);
  bool found = false;
  for (std::size_t i = g.get_local_linear_id(); i < count && !found;
       i += g.get_local_linear_range())
    found = static_cast<bool>(predicate(first[i]));
  return sycl::any_of_group(g, found);
}

template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_all_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  return !sycl::joint_any_of(g, first, last, [&](auto&& element) { return !predicate(element); });
}

template <typename Group, typename Ptr, typename Predicate, detail::if_group<Group> = 0>
bool joint_none_of(Group g, Ptr first, Ptr last, Predicate predicate) {
  return !sycl::joint_any_of(g, first, last, predicate);
}

template <typename Group, typename Ptr, typename T, typename Op, detail::if_group<Group> = 0>
T joint_reduce(Group g, Ptr first, Ptr last, T init, Op op) {
  group_barrier(g);
  if (first == last)
    return init;
  const detail::typed_operation<T, Op> typed{op};
  return typed(init,
               detail::joint_reduce<T>(g, first, static_cast<std::size_t>(last - first), typed));
}

/// An empty range gives the identity, if one is known, and a value-initialised element otherwise.
template <typename Group, typename Ptr, typename Op, detail::if_group<Group> = 0>
detail::pointee<Ptr> joint_reduce(Group g, Ptr first, Ptr last, Op op) {
  using T = detail::pointee<Ptr>;
  group_barrier(g);
  if (first != last)
    return detail::joint_reduce<T>(g, first, static_cast<std::size_t>(last - first),
                                   detail::typed_operation<T, Op>{op});
  if constexpr (has_known_identity_v<Op, T>)
    return known_identity_v<Op, T>;
  else
    return T();
}

template <typename Group, typename InPtr, typename OutPtr, typename T, typename Op,
          detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, T init, Op op) {
  group_barrier(g);
  detail::joint_scan<false>(g, first, static_cast<std::size_t>(last - first), result, init,
                            detail::typed_operation<T, Op>{op});
  return result + (last - first);
}

template <typename Group, typename InPtr, typename OutPtr, typename Op, detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op) {
  return sycl::joint_exclusive_scan(g, first, last, result,
                                    detail::scan_identity<detail::pointee<OutPtr>, Op>(), op);
}

template <typename Group, typename InPtr, typename OutPtr, typename T, typename Op,
          detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op, T init) {
  group_barrier(g);
  detail::joint_scan<true>(g, first, static_cast<std::size_t>(last - first), result, init,
                           detail::typed_operation<T, Op>{op});
  return result + (last - first);
}

template <typename Group, typename InPtr, typename OutPtr, typename Op, detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, Op op) {
  group_barrier(g);
  if (first == last)
    return result;
  const auto head = static_cast<detail::pointee<OutPtr>>(*first);
  group_barrier(g);
  if (g.leader())
    *result = head;
  return sycl::joint_inclusive_scan(g, first + 1, last, result + 1, op, head);
}

} // namespace sycl
