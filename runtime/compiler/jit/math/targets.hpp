// Which functions of math.def each target has an implementation of.
#pragma once

#include "jit/math/table.hpp"
#include "jobs/job.hpp"

namespace kiln::jit::math {

bool ptx_implements(const function& function);

/// For a target that is a processor, whether through OpenCL or not.
bool has_fused_multiply_add(const program::target& target);

/// Turns each product and sum that may be fused into one that is, or one that is not.
void settle_contraction(llvm::Module& module, const program::target& target);

} // namespace kiln::jit::math
