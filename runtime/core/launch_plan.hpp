// Checks that a device can run a launch, and lays the launch out in groups.
#pragma once

#include "base/format/record.hpp"
#include "core/device.hpp"

namespace kiln::core {

/// In SYCL's order, as `sycl::detail::set_kernel` takes them.
struct index_space {
  int dimensions = 1;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
  const std::size_t* offset = nullptr;
};

/// What the kernel needs and the device lacks, or an empty string.
std::string missing_feature(const format::record& kernel, const device_info& target);

/// Throws errc::nd_range unless the device can run groups of that size, and they tile the range.
void check_groups(const index_space& space, const device_info& target);

/// Fills in the sizes of `block`, and all of `shape`. Returns false if there are no work-items.
/// Throws errc::kernel_not_supported or errc::nd_range.
bool plan_launch(const format::record& kernel, const index_space& space, const device_info& target,
                 program::launch_block& block, program::launch_shape& shape);

} // namespace kiln::core
