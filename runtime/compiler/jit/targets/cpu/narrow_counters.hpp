// Keeps the stride of a 32-bit loop counter that takes 64-bit steps known.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// In `for (int i = id; i < n; i += item.get_global_range(0))`, each step cuts the sum to 32 bits.
/// That might wrap round between lanes, and a guess about it cannot pass through a phi. So the sum
/// runs on uncut, and is cut where it is used.
void cut_counters_at_uses(llvm::Function& item);

} // namespace kiln::jit::cpu
