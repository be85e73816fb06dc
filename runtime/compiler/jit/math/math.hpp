// The stages that bring a kernel's maths to a normal form, which each target lowers in its own way.
//
// In normal form, an operation with an exactly defined result is one of LLVM's intrinsics (sqrt,
// fma, fabs, copysign, floor, ceil, trunc, rint, round, minnum, maxnum, is.fpclass), which
// LLVM lowers inline at any vector width. Every other is a call to a scalar function of
// abi/math.def, which the optimiser cannot turn into anything else. Those are pure and accept any
// argument, so a vectoriser may call them on inactive lanes. They are not `speculatable`, because
// LLVM takes an unknown call to be cheap and would run it on both sides of a branch.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Brings libm's functions, LLVM's intrinsics, `frem` and the helpers of complex arithmetic to
/// normal form, and decides which products are fused with a sum. Run after linking and before
/// inlining: it may add internal functions.
llvm::Error normalize_math(compilation& work);

/// Whether this declares a function of math.def in normal form. False for intrinsics.
bool is_math_function(const llvm::Function& function);

/// Evaluates calls on constants, more accurately than a device would. So it must run before any
/// value is folded that another variant of the kernel leaves open.
void evaluate_literal_math(llvm::Function& kernel);

/// Turns small constant powers into products, and inlines the device library's definition of what
/// the target lacks or would run more slowly. Run after specialisation and simplification, and
/// optimise afterwards.
llvm::Error expand_math(compilation& work);

/// Makes fmin and fmax take -0 as less than +0, as LLVM does for constants and NVIDIA's GPUs always
/// do. For a target whose own instructions go by the order of the operands.
llvm::Error order_zeros(compilation& work);

} // namespace kiln::jit
