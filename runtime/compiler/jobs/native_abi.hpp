// What the JIT's native objects export, and how the host device calls it. No LLVM type appears
// here.
#pragma once

#include "jobs/job.hpp"

namespace kiln::native {

/// Runs the box [x_begin, x_end) x [y_begin, y_end) x {z} of groups or, for a range kernel, of
/// work-items. If each item touches more than `cached_bytes_per_item`, the launch overflows the
/// caches and its output may bypass them. Its symbol is `artifact::entry_name`.
using entry = void(const void* closure, const program::launch_block* launch, void* local_memory,
                   void* private_memory, std::uint64_t x_begin, std::uint64_t x_end,
                   std::uint64_t y_begin, std::uint64_t y_end, std::uint64_t z,
                   std::uint64_t cached_bytes_per_item);

struct layout {
  static constexpr const char* symbol = "kiln_layout";

  std::uint64_t has_groups = 0;
  /// The launch's axis for x, y and z.
  std::array<std::uint64_t, 3> axis{0, 1, 2};
  /// A box starts at multiples of these.
  std::uint64_t unit_width = 1;
  std::uint64_t unit_height = 1;
  /// Private memory is `fixed_bytes + slot_bytes * slot_count(items in a group)` long.
  std::uint64_t fixed_bytes = 0;
  std::uint64_t slot_bytes = 0;
};

/// Private memory follows local memory in one arena, and both are aligned like this.
inline constexpr std::uint64_t private_memory_alignment = 4096;
/// The bytes on either side of the arena, which the inactive lanes of a vector access may touch.
inline constexpr std::uint64_t arena_margin = private_memory_alignment;

/// Each value that outlives a barrier has an array of this many slots, one for each work-item. The
/// padding keeps such arrays out of each other's cache sets.
inline constexpr std::uint64_t slot_multiple = 32;
inline constexpr std::uint64_t slot_padding = 16;
constexpr std::uint64_t slot_count(std::uint64_t items) {
  return (items + slot_multiple - 1) / slot_multiple * slot_multiple + slot_padding;
}

} // namespace kiln::native
