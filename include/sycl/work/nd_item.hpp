// sycl::nd_item, a work-item's place in an nd_range.
#pragma once

#include <sycl/work/group.hpp>
#include <sycl/work/nd_range.hpp>

namespace sycl {

#define KILN_QUERY(name, index, query)                                                             \
  index<Dimensions> name() const noexcept {                                                        \
    return detail::query_axes<index<Dimensions>, query>();                                         \
  }                                                                                                \
  std::size_t name(int dimension) const noexcept { return query(Dimensions - 1 - dimension); }

/// Holds nothing: each member asks the device, so a kernel carries only the queries that it makes.
template <int Dimensions = 1>
class nd_item : public detail::group_copies<nd_item<Dimensions>> {
public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  KILN_QUERY(get_global_id, id, global_id)
  KILN_QUERY(get_global_range, range, __kiln_device_global_size)
  KILN_QUERY(get_offset, id, __kiln_device_global_offset)
  KILN_QUERY(get_local_id, id, __kiln_device_local_id)
  KILN_QUERY(get_local_range, range, __kiln_device_local_size)
  KILN_QUERY(get_group_range, range, __kiln_device_group_count)

  std::size_t get_global_linear_id() const noexcept {
    return detail::query_linear<Dimensions, __kiln_device_global_id, __kiln_device_global_size>();
  }
  std::size_t get_local_linear_id() const noexcept {
    return detail::query_linear<Dimensions, __kiln_device_local_id, __kiln_device_local_size>();
  }
  std::size_t get_group_linear_id() const noexcept {
    return detail::query_linear<Dimensions, __kiln_device_group_id, __kiln_device_group_count>();
  }

  group<Dimensions> get_group() const noexcept {
    return detail::factory::make<group<Dimensions>>(get_local_range());
  }
  std::size_t get_group(int dimension) const noexcept {
    return __kiln_device_group_id(Dimensions - 1 - dimension);
  }
  sub_group get_sub_group() const noexcept { return detail::sub_group_for_program(); }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), get_offset()};
  }

  // SYCL 1.2.1's names.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __kiln_device_barrier();
  }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  friend bool operator==(const nd_item&, const nd_item&) noexcept { return true; }
  friend bool operator!=(const nd_item&, const nd_item&) noexcept { return false; }

private:
  friend detail::factory;
  explicit nd_item(std::nullptr_t) noexcept {}

  static std::size_t global_id(int axis) noexcept {
    return __kiln_device_global_id(axis) + __kiln_device_global_offset(axis);
  }
};

#undef KILN_QUERY

} // namespace sycl
