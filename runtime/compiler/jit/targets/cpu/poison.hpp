// Finds the values that cannot be poison in a work-item that computes them.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>

namespace kiln::jit::cpu {

/// The instructions whose result is certain to end in an address, a branch or a divisor, where
/// poison is undefined behaviour. Only their `nsw` and `nuw` hold in every lane: LLVM moves
/// arithmetic above the test that keeps it in range, and leaves the flags on it.
llvm::SmallPtrSet<const llvm::Value*, 32> find_poison_free_values(llvm::Function& item,
                                                                  const llvm::LoopInfo& loops);

} // namespace kiln::jit::cpu
