// Frees small private arrays that only counted loops index, so that they fit in registers.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit {

/// LLVM weighs each loop alone, and one that it leaves keeps an array in memory throughout the
/// kernel. This marks all the loops of such an array for unrolling. Returns whether it marked any.
bool mark_loops_over_small_arrays(llvm::Function& function);

} // namespace kiln::jit
