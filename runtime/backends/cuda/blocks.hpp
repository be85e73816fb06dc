// The kinds of memory that the driver allocates.
#pragma once

#include "cuda/calls.hpp"
#include "device/allocation.hpp"

namespace kiln::cuda {

// Each is null if there is not enough memory.
using block = std::unique_ptr<runtime::allocation>;

block allocate_on_device(context_handle context, std::size_t bytes, std::size_t alignment);
/// In the host's memory, where every GPU reaches it at the host's address.
block allocate_pinned(context_handle context, std::size_t bytes, std::size_t alignment);
/// Likewise for pages that the caller has mapped, which must outlive the result.
block pin(context_handle context, void* pages, std::size_t bytes);
block allocate_managed(context_handle context, std::size_t bytes, std::size_t alignment);
/// Device memory at addresses of its own, so that the host's pages can be mapped over them.
block allocate_pages(context_handle context, int gpu, std::size_t bytes, std::size_t alignment);

} // namespace kiln::cuda
