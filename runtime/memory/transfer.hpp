// Blocking copies between a device's memory and any memory that the host can read and write.
#pragma once

#include "device/device.hpp"

namespace kiln::runtime {

// The host's side may be mirrored shared memory. A driver would take that for the device's copy,
// which has the same address and may be stale.
void copy_to_device(device& owner, std::byte* destination, const std::byte* source,
                    std::size_t bytes);
void copy_to_host(device& owner, std::byte* destination, const std::byte* source,
                  std::size_t bytes);

/// One side of a copy.
struct located_bytes {
  byte_box bytes;
  device* owner = nullptr; ///< Null if the host can read and write them.
};

/// Copies by way of the host, for devices that cannot reach each other's memory.
void copy_through_host(const located_bytes& destination, const located_bytes& source);

} // namespace kiln::runtime
