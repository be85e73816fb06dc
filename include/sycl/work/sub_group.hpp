// sycl::sub_group, the work-items that a device runs in lock step.
#pragma once

#include <sycl/work/memory_enums.hpp>
#include <sycl/work/position.hpp>

namespace sycl {

template <typename T, int Count>
class vec;

/// Holds nothing: each member asks the device about the calling work-item.
class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  id<1> get_group_id() const noexcept { return get_group_linear_id(); }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }
  range<1> get_group_range() const noexcept { return get_group_linear_range(); }
  range<1> get_max_local_range() const noexcept { return __kiln_device_sub_group_size(); }

  std::uint32_t get_group_linear_id() const noexcept {
    return detail::local_index() / __kiln_device_sub_group_size();
  }
  std::uint32_t get_local_linear_id() const noexcept {
    return detail::local_index() % __kiln_device_sub_group_size();
  }
  std::uint32_t get_group_linear_range() const noexcept {
    const std::uint32_t size = __kiln_device_sub_group_size();
    return (detail::local_count() + size - 1) / size;
  }
  std::uint32_t get_local_linear_range() const noexcept {
    const std::uint32_t size = __kiln_device_sub_group_size();
    const std::uint32_t count = detail::local_count();
    // Tested first, so that the answer is a constant for the usual work-group sizes.
    if (count % size == 0)
      return size;
    return get_group_linear_id() < count / size ? size : count % size;
  }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

#include <sycl/ext/oneapi/sub_group_members.inc>

  friend bool operator==(const sub_group&, const sub_group&) noexcept { return true; }
  friend bool operator!=(const sub_group&, const sub_group&) noexcept { return false; }

private:
  friend detail::factory;
  explicit sub_group(std::nullptr_t) noexcept {}
};

namespace detail {

/// For the program's own code, as against the group algorithms.
inline sub_group sub_group_for_program() noexcept {
#ifdef KILN_WARP_SUB_GROUPS
  __kiln_device_prefer_warps();
#endif
  return factory::make<sub_group>(nullptr);
}

} // namespace detail

} // namespace sycl
