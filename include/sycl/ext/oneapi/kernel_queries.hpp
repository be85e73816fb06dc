// DPC++'s queries about a kernel: by its name, and for a launch on a queue.
#pragma once

#include <sycl/runtime/kernel_bundle.hpp>
#include <sycl/runtime/queue.hpp>

namespace sycl {
namespace detail {

template <typename Name>
kernel kernel_named(const context& owner, const std::vector<device>& devices) {
  const kernel_id id = get_kernel_id<Name>();
  return get_kernel_bundle<bundle_state::executable>(owner, devices, {id}).get_kernel(id);
}

} // namespace detail

namespace ext::oneapi {

template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const context& owner) {
  return sycl::detail::kernel_named<Name>(owner, owner.get_devices()).template get_info<Param>();
}
template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const context& owner, const device& target) {
  return sycl::detail::kernel_named<Name>(owner, {target}).template get_info<Param>(target);
}
template <typename Name, typename Param>
typename Param::return_type get_kernel_info(const queue& target) {
  return get_kernel_info<Name, Param>(target.get_context(), target.get_device());
}

/// Each descriptor of a launch answers `kernel::ext_oneapi_get_info` itself.
namespace experimental::info::kernel_queue_specific {

struct max_work_group_size {
  using return_type = std::size_t;
  static return_type kiln_answer(const sycl::kernel& asked, const queue& target) {
    return asked.get_info<sycl::info::kernel_device_specific::work_group_size>(target.get_device());
  }
};

struct max_sub_group_size {
  using return_type = std::uint32_t;
  template <typename Size>
  static return_type kiln_answer(const sycl::kernel& asked, const queue& target, const Size&) {
    return asked.get_info<sycl::info::kernel_device_specific::max_sub_group_size>(
        target.get_device());
  }
};

struct num_sub_groups {
  using return_type = std::uint32_t;
  template <typename Size>
  static return_type kiln_answer(const sycl::kernel& asked, const queue& target, const Size& size) {
    const std::size_t lanes = max_sub_group_size::kiln_answer(asked, target, size);
    return static_cast<return_type>((range(size).size() + lanes - 1) / lanes);
  }
};

/// Programs take this for the groups that run at once, so it is one for each compute unit.
struct max_num_work_groups {
  using return_type = std::size_t;
  template <typename Size>
  static return_type kiln_answer(const sycl::kernel& asked, const queue& target, const Size& size,
                                 std::size_t local_bytes = 0) {
    const sycl::device owner = target.get_device();
    const std::size_t items = range(size).size();
    if (items == 0)
      sycl::detail::throw_empty_group();
    const bool fits = items <= max_work_group_size::kiln_answer(asked, target) &&
                      local_bytes <= owner.get_info<sycl::info::device::local_mem_size>();
    return fits ? owner.get_info<sycl::info::device::max_compute_units>() : 0;
  }
};

} // namespace experimental::info::kernel_queue_specific
} // namespace ext::oneapi
} // namespace sycl
