// Allocates, copies and fills the host's own memory, for every device that can use it.
#pragma once

#include "device/operation.hpp"

namespace kiln::runtime {

/// Aligned to at least 128 bytes; on huge pages if it is large. Null if there is not enough.
std::unique_ptr<allocation> allocate_host_memory(std::size_t bytes, std::size_t alignment);

/// Does the part of the work at the linear positions [begin, end). For a fill, both are multiples
/// of the pattern's size.
void run_on_host(const copy_operation& copy, std::size_t begin, std::size_t end);
void run_on_host(const fill_operation& fill, std::size_t begin, std::size_t end);

} // namespace kiln::runtime
