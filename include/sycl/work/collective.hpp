// The shuffles, reductions and scans that the group algorithms and sycl::reduction are made of.
//
// Values are combined in an order that depends only on the device and the group's size, and no
// identity is needed. `op` maps two `T` to a `T`. On a CPU a group's sub-groups run one after
// another, so the work between barriers is left to one of them; on a GPU each sub-group repeats
// it, which saves a barrier.
#pragma once

#include <sycl/runtime/device_copyable.hpp>
#include <sycl/work/group.hpp>

namespace sycl::detail {

inline sub_group this_sub_group() noexcept { return factory::make<sub_group>(nullptr); }
inline bool in_first_sub_group() noexcept { return local_index() < __kiln_device_sub_group_size(); }

template <typename T>
constexpr T smaller(T a, T b) noexcept {
  return a < b ? a : b;
}

template <std::size_t Size>
void shuffle_bytes(unsigned char* bytes, std::uint32_t lane) noexcept {
  std::conditional_t<(Size > 4), std::uint64_t, std::uint32_t> word = 0;
  __builtin_memcpy(&word, bytes, Size);
  if constexpr (Size > 4)
    word = __kiln_device_sub_group_shuffle64(word, lane);
  else
    word = __kiln_device_sub_group_shuffle32(word, lane);
  __builtin_memcpy(bytes, &word, Size);
}

/// `value` as the sub-group's work-item `lane` holds it. `lane` wraps at the sub-group size.
template <typename T>
T shuffle(T value, std::uint32_t lane) noexcept {
  static_assert(is_device_copyable_v<T>, "work-items can exchange only device-copyable types");
  lane %= __kiln_device_sub_group_size();
  auto* const bytes = reinterpret_cast<unsigned char*>(__builtin_addressof(value));
  if constexpr (sizeof(T) <= 8) {
    shuffle_bytes<sizeof(T)>(bytes, lane);
  } else {
    constexpr std::size_t word = alignof(T) >= 8 ? 8 : 4;
#pragma unroll
    for (std::size_t i = 0; i < sizeof(T) / word; ++i)
      shuffle_bytes<word>(bytes + i * word, lane);
    if constexpr (sizeof(T) % word != 0)
      shuffle_bytes<sizeof(T) % word>(bytes + sizeof(T) / word * word, lane);
  }
  return value;
}

/// Room for one `T` for each sub-group. Whoever uses it ends with a barrier.
template <typename T>
T* sub_group_slots() noexcept {
  return static_cast<T*>(__kiln_device_group_scratch(sizeof(T)));
}

/// Combines the values of the first `count` lanes, into lane 0.
template <typename T, typename Op>
T reduce_lanes(T value, std::uint32_t count, const Op& op) {
  const std::uint32_t lane = this_lane();
#pragma unroll
  for (std::uint32_t distance = __kiln_device_sub_group_size() / 2; distance > 0; distance /= 2) {
    const T other = detail::shuffle(value, lane ^ distance);
    if (count >= __kiln_device_sub_group_size() || (lane ^ distance) < count)
      value = op(value, other);
  }
  return value;
}

/// Combines the elements `start`, `start + stride`, ... of `count`, which is not zero. If there
/// are none, the result is some element.
template <typename T, typename Pointer, typename Size, typename Op>
T reduce_strided(Pointer first, Size count, Size start, Size stride, const Op& op) {
  T value = static_cast<T>(first[count >= stride || start < count ? start : 0]);
  const Size whole = count - count % stride;
  for (Size base = stride; base < whole; base += stride)
    value = op(value, static_cast<T>(first[base + start]));
  if (whole != 0 && whole + start < count)
    value = op(value, static_cast<T>(first[whole + start]));
  return value;
}

/// One sub-group combines `count` elements, at least one, into its lane 0.
template <typename T, typename Pointer, typename Size, typename Op>
T reduce_memory(Pointer first, Size count, const Op& op) {
  const Size lanes = this_sub_group().get_local_linear_range();
  const T value = detail::reduce_strided<T, Pointer, Size>(first, count, this_lane(), lanes, op);
  return detail::reduce_lanes(value, static_cast<std::uint32_t>(smaller(count, lanes)), op);
}

template <typename T>
struct slot_array {
  T* first;
  std::uint32_t count;
};

/// Leaves in local memory values that combine to those of the first `count` work-items, and waits
/// for the work-group. Whoever uses them ends with a barrier.
template <typename T, typename Op>
slot_array<T> gather_partials(const T& value, std::uint32_t count, const Op& op) {
  const std::uint32_t width = __kiln_device_sub_group_size();
  const std::uint32_t index = local_index();
  auto* const slots = static_cast<T*>(
      __kiln_device_group_scratch(__kiln_device_is_cpu() ? sizeof(T) * width : sizeof(T)));
  if (__kiln_device_is_cpu()) {
    // One vector store is cheaper than shuffles.
    slots[index] = value;
  } else {
    const std::uint32_t before = index - index % width;
    const T total = detail::reduce_lanes(
        value, count % width == 0 ? width : count - smaller(before, count), op);
    if (index == before)
      slots[index / width] = total;
    count = (count + width - 1) / width;
  }
  __kiln_device_barrier();
  return {slots, count};
}

/// Gives the whole work-group the `value` of its work-item `source`.
template <typename T>
T broadcast_in_group(T value, std::uint32_t source) {
  T* const slot = sub_group_slots<T>();
  if (local_index() == source)
    *slot = value;
  __kiln_device_barrier();
  value = *slot;
  __kiln_device_barrier();
  return value;
}

/// Combines the values of the first `count` work-items of the work-group, and gives all the result.
template <typename T, typename Op>
T reduce_in_group(T value, std::uint32_t count, const Op& op) {
  const slot_array<T> slots = detail::gather_partials(value, count, op);
  if (__kiln_device_is_cpu()) {
    if (in_first_sub_group()) {
      const T total = detail::reduce_memory<T>(slots.first, slots.count, op);
      if (local_index() == 0)
        slots.first[0] = total;
    }
    __kiln_device_barrier();
    value = slots.first[0];
  } else {
    value = slots.first[0];
    for (std::uint32_t i = 1; i < slots.count; ++i)
      value = op(value, slots.first[i]);
  }
  __kiln_device_barrier();
  return value;
}

template <typename T, typename Op>
T scan_lanes(T value, const Op& op) {
  const std::uint32_t lane = this_lane();
#pragma unroll
  for (std::uint32_t distance = 1; distance < __kiln_device_sub_group_size(); distance *= 2) {
    const T earlier = detail::shuffle(value, lane - distance);
    if (lane >= distance)
      value = op(earlier, value);
  }
  return value;
}

/// Combines the totals of the sub-groups before the caller's; unspecified in the first.
/// `total` counts in a sub-group's last possible lane.
template <typename T, typename Op>
T scan_sub_groups(const T& total, const Op& op) {
  const std::uint32_t own = this_sub_group().get_group_linear_id();
  const std::uint32_t count = this_sub_group().get_group_linear_range();
  // Slot 0 is spare, so that every sub-group has one to read.
  T* const slots = sub_group_slots<T>();
  if (this_lane() == __kiln_device_sub_group_size() - 1)
    slots[own + 1] = total;
  __kiln_device_barrier();
  T before = slots[1];
  if (__kiln_device_is_cpu()) {
    if (local_index() == 0) {
      for (std::uint32_t i = 2; i < count; ++i)
        slots[i] = before = op(before, slots[i]);
    }
    __kiln_device_barrier();
    before = slots[own];
  } else {
    for (std::uint32_t i = 2; i < count; ++i) {
      if (i <= own)
        before = op(before, slots[i]);
    }
  }
  __kiln_device_barrier();
  return before;
}

template <typename T>
struct scan_result {
  T inclusive;
  T exclusive; ///< Unspecified in the group's first work-item.
};

/// One work-item scans for the whole work-group.
template <typename T, typename Op>
scan_result<T> scan_serially(const T& value, const Op& op) {
  // Slot 0 is spare, so that every work-item has one before its own.
  const std::size_t own = query_linear<3, __kiln_device_local_id, __kiln_device_local_size>();
  auto* const slots =
      static_cast<T*>(__kiln_device_group_scratch(sizeof(T) * __kiln_device_sub_group_size()));
  slots[own + 1] = value;
  __kiln_device_barrier();
  if (own == 0) {
    T total = slots[1];
    for (std::size_t i = 2; i <= local_count(); ++i)
      slots[i] = total = op(total, slots[i]);
  }
  __kiln_device_barrier();
  const scan_result<T> result{slots[own + 1], slots[own]};
  __kiln_device_barrier();
  return result;
}

template <typename Group, typename T, typename Op>
scan_result<T> scan_whole(const T& value, const Op& op) {
  // A CPU combines an integer in each cycle, which shuffles cannot beat.
  if constexpr (std::is_integral_v<T> && !is_sub_group<Group>) {
    if (__kiln_device_is_cpu())
      return detail::scan_serially(value, op);
  }
  const T inclusive = detail::scan_lanes(value, op);
  const T exclusive = detail::shuffle(inclusive, this_lane() - 1);
  if constexpr (is_sub_group<Group>) {
    __kiln_device_sub_group_barrier();
  } else {
    const T before = detail::scan_sub_groups(inclusive, op);
    if (!in_first_sub_group())
      return {op(before, inclusive), this_lane() == 0 ? before : op(before, exclusive)};
  }
  return {inclusive, exclusive};
}

} // namespace sycl::detail
