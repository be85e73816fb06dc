// Checks that a device can run a launch, and lays the launch out in groups.
#pragma once

#include "device/device_info.hpp"
#include "device/operation.hpp"

namespace kiln::runtime {

/// In SYCL's order, as `sycl::detail::set_kernel` takes them.
struct index_space {
  int dimensions = 1;
  const std::size_t* global = nullptr;
  const std::size_t* local = nullptr;
  const std::size_t* offset = nullptr;
  /// If `local` does not divide `global`, the launch gets `launch_geometry::partial_group`.
  bool allows_partial_groups = false;
};

/// Sets all but the block's local bytes and addresses. Throws errc::kernel_not_supported or
/// errc::nd_range.
launch_layout lay_out(const format::record& kernel, const index_space& space,
                      const device_info& device);

/// Makes each group one work-item, as a hierarchical kernel runs.
void collapse_groups(launch_layout& layout);

/// Gives a kernel over a plain range groups of at most `most_items`.
void shrink_groups(launch_layout& layout, std::uint64_t most_items, const device_info& device);

} // namespace kiln::runtime
