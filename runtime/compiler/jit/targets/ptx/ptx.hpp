// The stages that make PTX, for CUDA and for NVIDIA's OpenCL.
#pragma once

#include "jit/stage.hpp"

namespace llvm {
class CallInst;
}

namespace kiln::jit {

/// The compute capability to generate code for, such as 90.
unsigned ptx_architecture(const program::target& device);

/// False, and it changes nothing, if the statement is not PTX or has an operand that PTX cannot
/// take.
bool adopt_inline_ptx(llvm::CallInst& call);

void lower_group_operations(compilation& work);

/// Lowers ids, barriers and sub-group operations, and makes the function an OpenCL kernel.
llvm::Error lower_to_nvvm(compilation& work);

/// Uses PTX's instructions, and links what else is needed from libdevice as internal functions. Run
/// once the triple is NVPTX, and follow with NVVMReflect and inlining. A job without its path is an
/// `unsupported_kernel` error only if libdevice is needed.
llvm::Error lower_math_to_ptx(compilation& work);

/// Under fast maths, turns float's divisions and roots into the special function unit's.
llvm::Error approximate_quotients(compilation& work);

/// LLVM 19 ignores the ordering of atomic operations on NVPTX and cannot select fences. This makes
/// each operation relaxed, with fences around it that reach the whole GPU, or the system.
llvm::Error lower_ptx_atomics(compilation& work);

/// Asks the optimiser to unroll small loops further than it would.
llvm::Error unroll_small_loops(compilation& work);

/// Run after unrolling, and before the atomics' orderings are gone.
llvm::Error load_early(compilation& work);

/// Splits the loads of 16 or more bytes that the code generator would take as aligned. Run after
/// the optimiser, which makes them.
llvm::Error split_byte_loads(compilation& work);

/// Makes each loop branch back when its test is true. Run last, since the optimiser undoes it.
llvm::Error turn_latches(compilation& work);

/// Turns each negation, fabs and copysign whose bits can be seen into integer operations. Run after
/// the optimiser, which makes new ones.
llvm::Error lower_ptx_signs(compilation& work);

/// Keeps the code generator from taking a choice between two zeros for `min` or `max`.
llvm::Error keep_selects(compilation& work);

/// Edits the text, so that LLVM can move nothing above what it adds.
llvm::Error await_previous_kernel(compilation& work);

} // namespace kiln::jit
