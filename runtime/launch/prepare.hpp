// Turns a kernel, a range and arguments into a launch that a stream can run.
#pragma once

#include "device/device.hpp"
#include "launch/layout.hpp"
#include "program/kernel.hpp"

namespace kiln::runtime {

/// Too much for any device, yet safe to round up and add to.
inline constexpr std::size_t excessive_bytes = std::size_t{1} << 60;

struct launch_request {
  /// Sets the kernel, and copies its closure and what that refers to.
  void set_kernel(program::kernel& launched, const void* closure_bytes, std::size_t size);
  /// The same with no codelet, for a caller that then writes the closure where this returns.
  std::byte* start_closure(program::kernel& launched, std::size_t size);
  /// Reserves local memory for each group, and returns its offset.
  std::size_t reserve_local_memory(std::size_t bytes, std::size_t alignment);

  program::kernel* kernel = nullptr; ///< Whoever makes the request keeps it alive.
  launch_layout layout;              ///< From `lay_out`.
  closure_copy closure;
  std::shared_ptr<const program::codelet_set> codelets;
  std::span<const program::constant_value> constants;
  std::size_t local_bytes = 0;
  std::shared_ptr<allocation> scratch;
  std::vector<std::span<const std::byte>> results; ///< The variables of scalar reductions.
  bool is_recorded = false;                        ///< See `program::code_request`.
};

/// Finds or compiles the code, and takes the request's closure and scratch. The range must not be
/// empty. Throws sycl::exception if the kernel cannot be built, or asks too much of the device.
prepared_launch prepare_launch(launch_request& request, device& owner,
                               const program::allocation_finder& allocations);

bool has_too_much_private_memory(const prepared_launch& launch, const device_info& device);

/// Throws errc::kernel if the record holds a failure, and makes it ready for another run.
void report_failure(const program::executable& kernel, program::failure_record& record);

/// Follows each run: prints what the kernel printed, and makes the launch ready to run again.
/// Throws errc::kernel if the kernel failed.
void finish_run(const prepared_launch& launch);

} // namespace kiln::runtime
