// The untyped calls through which kernel templates reach the library. Programs compile in these
// layouts; `device_limits` stays in the library, and so may grow at its end.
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

/// As `set_kernel`, for an nd_range whose last group along each axis may be smaller than the rest.
KILN_API void set_kernel_with_partial_groups(handler& group, const ::kiln_abi::unit* kernel,
                                             const void* closure, const std::size_t* global,
                                             const std::size_t* local, const std::size_t* offset);

/// As `set_kernel`, for a 1-D nd_range whose work-items loop over `points` between them.
KILN_API void set_looping_kernel(handler& group, const ::kiln_abi::unit* kernel,
                                 const void* closure, std::size_t global, std::size_t local,
                                 std::size_t points);

/// As `set_kernel`, for an nd_range each of whose groups may be launched as one work-item.
KILN_API void set_hierarchical_kernel(handler& group, const ::kiln_abi::unit* kernel,
                                      const void* closure, const std::size_t* global,
                                      const std::size_t* local);

/// Reserves local memory and returns its offset from `__kiln_device_local_memory()`.
KILN_API std::size_t reserve_local_memory(handler& group, std::size_t bytes, std::size_t alignment);

/// Global memory that no other kernel uses while this command group's kernel runs.
struct kernel_scratch {
  static constexpr std::size_t counter_count = 512;
  static constexpr std::size_t counter_bytes = counter_count * sizeof(std::uint32_t);
  static constexpr std::size_t alignment = 128;

  void* data;             ///< Uninitialised.
  std::uint32_t* counter; ///< `counter_count` zeros; a kernel that does not fail leaves them so.
};
/// At most once for each command group. Allocates nothing on a warm queue.
KILN_API kernel_scratch reserve_scratch(handler& group, std::size_t bytes);
/// The kernel holds this pointer once, and only one work-item uses it, for these bytes alone.
KILN_API void note_result(handler& group, const void* variable, std::size_t bytes);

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
