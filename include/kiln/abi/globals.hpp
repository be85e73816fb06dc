// How a `device_global` variable reaches its copy on each device.
//
// The library numbers the variables. A kernel has a variable's number as a specialization constant,
// and looks its address up in a table that comes with the launch. So compiled code holds no
// address.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln_abi {

/// The start of such a variable, by which the plugin knows one. A device's copy is of all of it.
struct global_number {
  mutable std::uint64_t value = 0; ///< Counts from one, once the variable is registered.
};

} // namespace kiln_abi

extern "C" {
/// Called from a constructor that the plugin adds to each object whose device code uses `variable`.
[[gnu::visibility("default")]] void __kiln_register_global(const kiln_abi::global_number* variable,
                                                           std::size_t bytes,
                                                           std::size_t alignment);

/// In a kernel: this device's copy of the variable.
[[gnu::const]] void* __kiln_device_global(std::uint64_t number) noexcept;
}
