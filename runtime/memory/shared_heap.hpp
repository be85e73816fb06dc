// Allocates mirrored shared memory. Each mirror takes two of the 65,530 mappings that a process may
// have, and at least one of a GPU's large pages, so small allocations share one.
#pragma once

#include "memory/mirror.hpp"
#include "memory/pool.hpp"

#include <set>

namespace kiln::runtime {

/// Thread-safe. It must outlive what it allocates.
class shared_heap {
public:
  /// `pages` gives device memory over whose addresses the host's pages may be mapped.
  shared_heap(mirror_set& mirrors, memory_pool::source pages)
      : mirrors_(mirrors), pages_(std::move(pages)) {}
  ~shared_heap();

  /// The host can write all of it at once, even in a system call. Null if there is no memory.
  std::unique_ptr<allocation> allocate(std::size_t bytes, std::size_t alignment);

private:
  struct slab;
  class slot;

  std::unique_ptr<allocation> make_mirror(std::size_t bytes, std::size_t alignment,
                                          std::size_t slot_bytes);
  void release(slab& owner, std::byte* start);

  mirror_set& mirrors_;
  const memory_pool::source pages_;
  const std::uint32_t generation_ = fork_generation();

  std::mutex mutex_;
  /// The slabs that have a free slot, by the size of their slots. A full one is owned by its slots.
  std::map<std::size_t, std::set<slab*>> open_;
};

} // namespace kiln::runtime
