// The stages that carry a kernel's maths from however it was written to a target's own functions.
//
// In normal form, an operation with an exactly defined result is one of LLVM's intrinsics (sqrt,
// fma, fabs, copysign, floor, ceil, trunc, rint, round, minnum, maxnum, is.fpclass), which
// LLVM lowers inline at any vector width. Every other is a call to a scalar function of
// abi/math.def, which the optimiser cannot turn into anything else. Those are pure and accept any
// argument, so a vectoriser may call them on inactive lanes. They are not `speculatable`, because
// LLVM takes an unknown call to be cheap and would run it on both sides of a branch.
#pragma once

#include "jit/stage.hpp"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class IRBuilderBase;
}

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

/// Calls the built-ins of OpenCL.std. Run after the last optimisation.
llvm::Error lower_math_to_spirv(compilation& work);

/// Uses PTX's instructions, and links what else is needed from libdevice as internal functions. Run
/// once the triple is NVPTX, and follow with NVVMReflect and inlining. An empty path is an
/// `unsupported_kernel` error only if libdevice is needed.
llvm::Error lower_math_to_ptx(compilation& work, llvm::StringRef libdevice_path);

/// For the host's vectoriser: applies `function`, for which `is_math_function` holds, to vectors of
/// any one length. It emits calls to the widest routines that `work.machine` can run.
llvm::Value* emit_vector_math(compilation& work, llvm::IRBuilderBase& builder,
                              llvm::Function& function, llvm::ArrayRef<llvm::Value*> arguments);

/// Binds the scalar calls that are left to routines that give the same results as the vector ones.
/// Run after the last optimisation, with `work.machine` set. A routine is in libsleef if its name
/// starts with `Sleef_`, and otherwise in libm.
llvm::Error lower_math_to_host(compilation& work);

} // namespace kiln::jit
