// The order of the JIT's stages.
#pragma once

#include "jit/stage.hpp"

#include <span>

namespace kiln::jit {

/// From the job's units to one function, in which every choice about rounding has been made.
std::span<const stage> opening_stages();
/// From there to the code in `format`.
std::vector<stage> closing_stages(const program::target& device);

/// Every stage from the job's units to the code in `format`.
std::vector<stage> pipeline_for(const program::target& device);

/// Checks the IR that a stage has left, unless it has left code.
llvm::Error verify(const compilation& work);

} // namespace kiln::jit
