// The stages that carry the CPU target's vector code into SPIR-V.
#pragma once

#include "jit/kernel_ir.hpp"

namespace kiln::jit {

/// Rewrites the operations that mix lanes or that SPIR-V has only on scalars: reductions, most
/// bitcasts, and address arithmetic.
llvm::Error lower_across_lanes(compilation& work);

/// Leaves only vectors of 2, 4, 8 or 16 plain numbers or Booleans, and none inside a structure.
llvm::Error split_into_spirv_vectors(compilation& work);

/// Keeps the time of the driver's build in proportion to the number of accesses in a loop.
llvm::Error shield_crowded_loops(compilation& work);

} // namespace kiln::jit
