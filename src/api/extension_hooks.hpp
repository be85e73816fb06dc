// What Kiln's extensions need from a queue.
#pragma once

#include "program/kernel_table.hpp"

#include <sycl/runtime/queue.hpp>

#include <optional>

namespace sycl::detail {

/// The table of the queue's device. It lives until the process ends.
kiln::program::kernel_table& kernels_of(const queue& user);

/// The shape that a launch would have, or nothing if it has no work-items. The arrays are as for
/// `set_kernel`. Throws what the launch would.
std::optional<kiln::program::launch_shape> shape_of(const queue& user,
                                                    const kiln::abi::unit& kernel,
                                                    const std::size_t* global,
                                                    const std::size_t* local);

/// Runs `work` on another thread, outside the queue's order. What it throws becomes an asynchronous
/// error of the queue. The process waits for it before it exits.
event run_in_background(const queue& user, std::function<void()> work);

} // namespace sycl::detail
