// Binds the maths that is in normal form to routines that the host has.
#pragma once

#include "jit/stage.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// Applies `function`, for which `is_math_function` holds, to vectors of
/// any one length. It emits calls to the widest routines that `work.machine` can run.
llvm::Value* emit_vector_math(compilation& work, llvm::IRBuilderBase& builder,
                              llvm::Function& function, llvm::ArrayRef<llvm::Value*> arguments);

/// Writes out the scalar calls of `rsqrt`, which no library has.
void lower_reciprocal_roots(compilation& work);

/// Binds the scalar calls that are left to routines that give the same results as the vector ones.
/// Run after the last optimisation, with `work.machine` set. A routine is in libsleef if its name
/// starts with `Sleef_`, and otherwise in libm.
llvm::Error lower_math(compilation& work);

} // namespace kiln::jit::cpu
