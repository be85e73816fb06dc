// Reshapes a work-item's innermost loops so that their vector form is cheaper.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace kiln::jit::cpu {

/// Whether it is short, innermost, and ends only at its latch.
bool is_worth_copying(const llvm::Loop& loop);
/// Adds the copy of each block and instruction to `map`, which says what else to replace in them.
void copy_blocks(const llvm::Loop& loop, llvm::StringRef suffix, llvm::ValueToValueMapTy& map);
/// Gives loops the form that `schedule` needs, after copies have been added.
void restore_loop_forms(llvm::Function& region);

/// Asks LLVM to unroll the loops in which each item walks along a row of its own, so that its loads
/// form a group. False if there are none.
bool mark_row_walks(llvm::Function& region);

/// Puts an unmasked copy before each masked loop that accesses memory. The copy runs for as long as
/// every lane stays in the loop. Only for a bundle that is not partial.
void add_unmasked_loops(llvm::Function& region, const bundle& lanes);

} // namespace kiln::jit::cpu
