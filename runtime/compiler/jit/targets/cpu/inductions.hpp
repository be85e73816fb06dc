// Keeps the strides of loop variables known across barriers.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// Rewrites each loop variable that starts from a value of the item's own and takes uniform steps
/// as that value plus a uniform sum. It then keeps its stride across a barrier.
void split_inductions(llvm::Function& item);

} // namespace kiln::jit::cpu
