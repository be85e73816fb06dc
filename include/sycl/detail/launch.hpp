// The untyped calls through which kernel templates reach the library.
#pragma once

#include <sycl/detail/config.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl {
class handler;
}

namespace sycl::detail {

/// Its address stands for the kernel name `Name`, which may be an incomplete type.
template <typename Name>
inline constexpr char kernel_name_tag = 0;

/// Makes a kernel the command group's action, and copies `closure` byte for byte.
/// The arrays are in SYCL's order, with as many elements as the kernel has dimensions. `global` is
/// null for a single task, `local` is null unless it is an nd_range kernel, `offset` may be null.
KILN_API void set_kernel(handler& group, const ::kiln_abi::unit* kernel, const void* closure,
                         const std::size_t* global, const std::size_t* local,
                         const std::size_t* offset);

/// After `set_kernel`: the work-items loop over this many points between them. The host device
/// predicts a launch's duration from it.
KILN_API void set_point_count(handler& group, std::size_t points);

/// After `set_kernel` has checked an nd_range: launches each of its groups as one work-item.
KILN_API void collapse_groups(handler& group);

/// Reserves local memory and returns its offset from `__kiln_device_local_memory()`.
KILN_API std::size_t reserve_local_memory(handler& group, std::size_t bytes, std::size_t alignment);

/// Global memory that no other kernel uses while this command group's kernel runs.
struct kernel_scratch {
  static constexpr std::size_t counter_count = 512;

  void* data;             ///< Uninitialised, aligned to 128 bytes.
  std::uint32_t* counter; ///< `counter_count` zeros; the kernel must leave them zero.
};
/// At most once for each command group. Allocates nothing on a warm queue.
KILN_API kernel_scratch reserve_scratch(handler& group, std::size_t bytes);

/// Global memory for the kernel to write, whose first 16 bytes are zero. `consume` reads it on the
/// host after the command group's action, and before its event is complete.
KILN_API void* reserve_output(handler& group, std::size_t bytes,
                              void (*consume)(const void* data, std::size_t bytes));

/// What a kernel that picks its own nd_range needs to know about the device.
struct device_limits {
  bool is_cpu;
  std::uint32_t compute_units;
  std::uint32_t sub_group_size;
  std::size_t max_work_group_size;
  std::size_t local_memory_bytes;
};
KILN_API const device_limits& limits_of(const handler& group);

} // namespace sycl::detail
