// Keeps LLVM's simplification of a long kernel linear in its length.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit {

/// Whether the kernel has enough blocks to need dividers.
bool is_long(const llvm::Function& kernel);

/// Puts a branch round an opaque call into every long chain of blocks. Otherwise InstCombine sinks
/// each term of a sum through every later block, and LICM searches back to the kernel's start for
/// each load that it hoists. Needs loops in simplified form.
void add_dividers(llvm::Function& kernel);

/// Leaves branches on constants behind. False if there were none.
bool remove_dividers(llvm::Function& kernel);

} // namespace kiln::jit
