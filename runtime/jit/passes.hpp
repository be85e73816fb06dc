// Runs LLVM's own passes on a compilation.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// `pipeline` is in the syntax of `opt -passes=`, for a module. It uses `work.machine` if set.
llvm::Error run_passes(compilation& work, llvm::StringRef pipeline);

} // namespace kiln::jit
