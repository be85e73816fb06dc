// The descriptors that get_info takes, and the enumerations that it returns.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/runtime/aspect.hpp>
#include <sycl/runtime/backend.hpp>
#include <sycl/runtime/fwd.hpp>
#include <sycl/work/memory_enums.hpp>
#include <sycl/work/range.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sycl::info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain
};
enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type { none, local, global };
enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };
enum class event_command_status { submitted, running, complete };

#define KILN_INFO(name, ...)                                                                       \
  struct KILN_API name {                                                                           \
    using return_type = __VA_ARGS__;                                                               \
  };

namespace platform {
KILN_INFO(name, std::string)
KILN_INFO(vendor, std::string)
KILN_INFO(version, std::string)
KILN_INFO(profile, std::string)
KILN_INFO(extensions, std::vector<std::string>)
} // namespace platform

namespace context {
KILN_INFO(platform, sycl::platform)
KILN_INFO(devices, std::vector<sycl::device>)
KILN_INFO(atomic_memory_order_capabilities, std::vector<memory_order>)
KILN_INFO(atomic_fence_order_capabilities, std::vector<memory_order>)
KILN_INFO(atomic_memory_scope_capabilities, std::vector<memory_scope>)
KILN_INFO(atomic_fence_scope_capabilities, std::vector<memory_scope>)
} // namespace context

namespace device {
#define KILN_DEVICE_INFO KILN_INFO
#include <sycl/runtime/device_info.def>
#undef KILN_DEVICE_INFO
KILN_INFO(platform, sycl::platform)
KILN_INFO(parent_device, sycl::device)
KILN_INFO(built_in_kernel_ids, std::vector<kernel_id>)
KILN_INFO(max_clock_frequency, std::uint32_t)
template <int Dimensions = 3>
KILN_INFO(max_work_item_sizes, range<Dimensions>)
} // namespace device

namespace queue {
KILN_INFO(context, sycl::context)
KILN_INFO(device, sycl::device)
} // namespace queue

namespace event {
KILN_INFO(command_execution_status, event_command_status)
} // namespace event

namespace event_profiling {
KILN_INFO(command_submit, std::uint64_t)
KILN_INFO(command_start, std::uint64_t)
KILN_INFO(command_end, std::uint64_t)
} // namespace event_profiling

namespace kernel {
KILN_INFO(num_args, std::uint32_t)
KILN_INFO(attributes, std::string)
} // namespace kernel

namespace kernel_device_specific {
KILN_INFO(global_work_size, range<3>)
KILN_INFO(work_group_size, std::size_t)
KILN_INFO(compile_work_group_size, range<3>)
KILN_INFO(preferred_work_group_size_multiple, std::size_t)
KILN_INFO(private_mem_size, std::size_t)
KILN_INFO(max_num_sub_groups, std::uint32_t)
KILN_INFO(compile_num_sub_groups, std::uint32_t)
KILN_INFO(max_sub_group_size, std::uint32_t)
KILN_INFO(compile_sub_group_size, std::uint32_t)
} // namespace kernel_device_specific

#undef KILN_INFO

} // namespace sycl::info

/// The queries that every class of the runtime has. The library defines `get_info` for each of the
/// class's descriptors. No back end has descriptors of its own.
#define KILN_INFO_QUERIES                                                                          \
  backend get_backend() const noexcept;                                                            \
  template <typename Param>                                                                        \
  typename Param::return_type get_info() const;                                                    \
  template <typename Param>                                                                        \
  typename Param::return_type get_backend_info() const {                                           \
    return get_info<Param>();                                                                      \
  }
