// The OpenCL kernel through which a CPU's driver runs the vector code.
#pragma once

#include "jit/stage.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// How a driver's form of code says what the kernel needs from OpenCL.
struct driver_dialect {
  llvm::Value* (*group_id)(llvm::IRBuilderBase&, unsigned axis);
  unsigned global_space;
};

/// Makes `work.kernel()` a function of `native::piece_arguments` that calls the `native::entry`.
void add_piece_kernel(compilation& work, const driver_dialect& driver);

} // namespace kiln::jit::cpu
