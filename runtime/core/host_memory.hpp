// Allocates and fills the host's own memory, for every device that can use it.
#pragma once

#include "core/device.hpp"
#include "core/region.hpp"

#include <span>

namespace kiln::core {

/// Aligned to at least 128 bytes; on huge pages if it is large. Null if there is not enough.
std::unique_ptr<allocation> allocate_host_memory(std::size_t bytes, std::size_t alignment);

/// Sets the linear positions [begin, end) of a region, both multiples of the pattern's size.
void fill_region(const region& target, std::span<const std::byte> pattern, std::size_t begin,
                 std::size_t end);

} // namespace kiln::core
