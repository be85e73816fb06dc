// Cuts an item function at its barriers, into regions that each run for a whole group in turn.
#pragma once

#include "jit/targets/cpu/private_memory.hpp"

namespace kiln::jit::cpu {

/// Everything that an item can run from the start or from one barrier, up to the next or the end.
struct region {
  llvm::Function* body;
  /// The regions that can follow, and `region_graph::finished` if an item can return.
  llvm::SmallVector<unsigned> successors;
  /// The members of `region_graph::saved_type` that it may write, other than the first.
  llvm::SmallVector<unsigned> saved_members;
  /// It starts with a loop in which one item may wait for another, so it must be scalar.
  bool waits = false;
};

struct region_graph {
  static constexpr unsigned finished = INT32_MAX;

  std::vector<region> regions;
  /// The type behind `item_argument::saved`. Its first member is the next region's index.
  llvm::StructType* saved_type = nullptr;
  /// Set if items may part ways, as when one returns before a barrier. This array of private memory
  /// then has each item's next region, in 32 bits, and the lowest of them runs next.
  std::optional<std::uint64_t> next_regions;
  /// Regions from 1 up to the first of these follow a stop at which an item waits for nobody, and
  /// those up to the second one at which it waits for its sub-group. Barriers precede the rest.
  unsigned last_after_pause = 0;
  unsigned last_within_group = 0;
};

/// Consumes `item`, which must suit `schedule`. Sub-group barriers cut it too if `at_sub_groups`.
region_graph cut_at_barriers(llvm::Function& item, private_memory& memory, bool at_sub_groups);

} // namespace kiln::jit::cpu
