// How an OpenCL CPU launches the JIT's vector code. No LLVM type appears here.
#pragma once

#include "jobs/native_abi.hpp"

namespace kiln::native {

/// The kernel's one argument, a `ulong8`: PoCL allocates a copy of each argument for each launch.
/// It runs in `pieces` groups of one work-item, which share the launch evenly and in order. The
/// addresses are the host's.
struct piece_arguments {
  /// A piece's private memory is `artifact::private_bytes` for each of `slot_count(items in a
  /// group)` slots, and for at least this many.
  static constexpr std::uint64_t fewest_slots = slot_count(1);

  std::uint64_t closure;
  std::uint64_t launch; ///< A `launch_block`.
  std::uint64_t pieces;
  /// Each piece has an arena of its own, with `arena_margin` on either side.
  std::uint64_t arenas;
  std::uint64_t arena_stride;
  std::uint64_t local_bytes; ///< Where an arena's private memory starts.
  std::uint64_t cached_bytes_per_item;
  std::uint64_t unused;
};

} // namespace kiln::native
