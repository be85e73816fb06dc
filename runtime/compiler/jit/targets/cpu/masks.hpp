// Holds masks as whole integers on processors that have no mask registers.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit::cpu {

/// LLVM packs a vector of `i1` that leaves its block into one register, and unpacks it at each use.
/// This keeps each mask as wide as the values that it is made from and applied to. Run after the
/// last optimisation.
llvm::Error widen_masks(compilation& work);

} // namespace kiln::jit::cpu
