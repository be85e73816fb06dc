// Allocates, copies and fills the host's own memory.
#include "memory/host_memory.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

namespace kiln::runtime {
namespace {

constexpr std::size_t least_alignment = 128;
constexpr std::size_t huge_page = std::size_t{2} << 20;

class heap_block final : public allocation {
public:
  heap_block(void* block, std::size_t offset)
      : allocation(static_cast<std::byte*>(block) + offset), block_(block) {}
  ~heap_block() override { std::free(block_); }

private:
  void* block_;
};

/// Arrays that all start on a huge page would compete for the same cache sets at every index, so
/// each starts at another offset within a page and within a way of the outer caches.
std::size_t next_stagger(std::size_t alignment) {
  static constinit std::atomic<std::size_t> count = 0;
  return count++ % 16 * (4096 + 1280) / alignment * alignment;
}

void fill_run(std::byte* start, std::size_t bytes, std::span<const std::byte> pattern) {
  // Doubles what is filled up to a block that stays in the first cache, then repeats that.
  std::memcpy(start, pattern.data(), pattern.size());
  std::size_t block = pattern.size();
  for (std::size_t done = block; done < bytes;) {
    const std::size_t step = std::min(block, bytes - done);
    std::memcpy(start + done, start, step);
    done += step;
    block = block < 8192 ? done : block;
  }
}

} // namespace

std::unique_ptr<allocation> allocate_host_memory(std::size_t bytes, std::size_t alignment) {
  if (bytes > PTRDIFF_MAX) {
    return nullptr;
  }
  alignment = std::max(alignment, least_alignment);
  const bool is_large = bytes >= 2 * huge_page;
  const std::size_t offset = is_large ? next_stagger(alignment) : 0;
  void* block = nullptr;
  if (posix_memalign(&block, is_large ? std::max(alignment, huge_page) : alignment,
                     offset + bytes) != 0) {
    return nullptr;
  }
  if (is_large) {
    // Only advice: the memory works as well without.
    static_cast<void>(madvise(block, offset + bytes, MADV_HUGEPAGE));
  }
  return std::make_unique<heap_block>(block, offset);
}

void run_on_host(const copy_operation& copy, std::size_t begin, std::size_t end) {
  for_each_run(copy.destination, copy.source, begin, end, std::memmove);
}

void run_on_host(const fill_operation& fill, std::size_t begin, std::size_t end) {
  const byte_box& target = fill.destination;
  const auto pattern = std::as_bytes(std::span(fill.pattern));
  const bool is_one_byte = std::ranges::count(pattern, pattern[0]) == std::ssize(pattern);
  for_each_run(target, target, begin, end, [&](std::byte* start, std::byte*, std::size_t bytes) {
    if (is_one_byte) {
      std::memset(start, static_cast<int>(pattern[0]), bytes);
    } else {
      fill_run(start, bytes, pattern);
    }
  });
}

} // namespace kiln::runtime
