// Makes one access of a work-item's neighbouring bytes or shorts, as in a `uchar4` or a `half2`.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// Lanes then move whole words, and pick the members out with shifts in place of shuffles.
void join_narrow_accesses(llvm::Function& region);

} // namespace kiln::jit::cpu
