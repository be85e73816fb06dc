// sycl_khr_max_work_group_queries: how many work-groups a launch may have.
#pragma once

#include <sycl/runtime/device.hpp>

namespace sycl {
namespace khr::info::device {

template <int Dimensions = 3>
struct max_work_group_range {
  using return_type = range<Dimensions>;
};

struct max_work_group_range_size {
  using return_type = std::size_t;
};

} // namespace khr::info::device

namespace detail {
/// Every device takes this many in any shape: where one axis is shorter, the runtime lays the
/// groups along another.
inline constexpr std::size_t max_work_groups = INT32_MAX;
} // namespace detail

#define KILN_WORK_GROUP_LIMIT(zero, ...)                                                           \
  template <>                                                                                      \
  inline __VA_ARGS__::return_type device::get_info<__VA_ARGS__>() const {                          \
    return zero + detail::max_work_groups;                                                         \
  }
KILN_WORK_GROUP_LIMIT(0, khr::info::device::max_work_group_range_size)
KILN_WORK_GROUP_LIMIT(range<1>(), khr::info::device::max_work_group_range<1>)
KILN_WORK_GROUP_LIMIT(range<2>(), khr::info::device::max_work_group_range<2>)
KILN_WORK_GROUP_LIMIT(range<3>(), khr::info::device::max_work_group_range<3>)

} // namespace sycl
