// Bounds the size of functions and blocks, because many of LLVM's passes take quadratic time.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// Moves the parts of a large function into functions of their own, which it calls.
void split_large_function(llvm::Function& function);

/// Ends long blocks early, in a way that the code generator respects and that costs no instruction.
/// Run after the last optimisation.
void split_long_blocks(llvm::Function& function);

} // namespace kiln::jit::cpu
