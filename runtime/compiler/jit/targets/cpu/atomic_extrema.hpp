// Spares an atomic minimum or maximum its write when that would change nothing.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// Most such updates lose, and a write would take the cache line from every other core. Only
/// relaxed ones are changed, since the write of another also orders memory.
void read_extrema_first(llvm::Function& function);

} // namespace kiln::jit::cpu
