// The order of the JIT's stages.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Every stage from the job's units to the code in `format`.
std::vector<stage> pipeline_for(program::code_format format);

/// Checks the IR that a stage has left, unless it has left code.
llvm::Error verify(const compilation& work);

} // namespace kiln::jit
