// Begins the function that every stage after linking works on.
#pragma once

#include "jit/stage.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit {

/// Adds `kiln_kernel(ptr closure)` with one empty block, leaves `builder` there, and returns the
/// argument.
llvm::Argument* start_kernel(compilation& work, llvm::IRBuilderBase& builder);

} // namespace kiln::jit
