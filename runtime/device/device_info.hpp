// What a device is and can do. The rest of Kiln asks this, and never which back end it belongs to.
#pragma once

#include "base/format/record.hpp"

#include <sycl/runtime/info.hpp>

#include <array>

namespace kiln::runtime {

namespace info = sycl::info;
using sycl::aspect;
using sycl::memory_order;
using sycl::memory_scope;

struct device_info {
  // The answers to SYCL's queries. With no `profile`, those that are only for OpenCL are refused.
#define KILN_DEVICE_INFO(name, type) type name{};
#include <sycl/runtime/device_info.def>
#undef KILN_DEVICE_INFO

  std::uint32_t sub_group_size = 1; ///< Unless a kernel requires another.
  /// A kernel that `prefers_warps` may also require any smaller power of two, though none is
  /// listed.
  bool divides_sub_groups = false;
  // By axis: 0 varies fastest.
  std::array<std::uint64_t, 3> max_local_size{};
  std::array<std::uint64_t, 3> max_group_count{UINT64_MAX, UINT64_MAX, UINT64_MAX};
  /// The most private memory that the work-items of one group may have together.
  std::uint64_t max_group_private_bytes = UINT64_MAX;
  /// Whether even a kernel over a plain range runs in work-groups, which Kiln then chooses.
  bool needs_groups = true;
  /// Whether a forked child can go on using it.
  bool survives_fork = false;
  /// Whether a selector takes it before every device that is not.
  bool is_preferred = false;

  bool has(aspect feature) const;
  bool is_cpu() const { return device_type == info::device_type::cpu; }
  /// Whether it can run work-groups of this size, by axis.
  bool allows_group(const std::array<std::uint64_t, 3>& size) const;
  /// What the unit needs and the device lacks, or an empty string.
  std::string missing_feature(const format::record& unit) const;

  /// Sets the members that follow from the others, or that are the same on every device.
  void derive_the_rest();
};

} // namespace kiln::runtime
