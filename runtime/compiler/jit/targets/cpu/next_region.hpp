// Chooses the region that a group runs next, when its items may have parted ways.
#pragma once

#include "jit/targets/cpu/loop_builder.hpp"
#include "jit/targets/cpu/regions.hpp"

namespace kiln::jit::cpu {

/// Where the items of a group have stopped.
struct stopped_items {
  llvm::Value* next_regions; ///< The array of `region_graph::next_regions`.
  llvm::Value* count;
  unsigned sub_group_size;
};

/// The index of the region to run after region `last`, or `region_graph::finished`.
llvm::Value* choose_next_region(loop_builder& builder, const region_graph& graph,
                                const stopped_items& items, llvm::Value* last);

} // namespace kiln::jit::cpu
