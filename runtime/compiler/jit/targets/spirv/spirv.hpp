// The stages that bring a kernel into the subset of LLVM IR that the SPIR-V translator takes.
#pragma once

#include "jit/kernel_ir.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {

/// OpenCL leaves it undefined when some work-items return and the others reach a barrier. In a
/// kernel that has both barriers and failure sites, this makes the whole group leave together.
/// CUDA's barriers wait for no thread that has returned, so there such a thread keeps meeting the
/// rest, and does nothing else.
llvm::Error leave_barriers_together(compilation& work);

/// The blocks that some work-items of a group may run and others not, and perhaps more.
llvm::SmallPtrSet<const llvm::BasicBlock*, 16> find_divergent_blocks(compilation& work);

/// Lowers ids, barriers and sub-groups of one work-item to OpenCL's built-in functions.
llvm::Error lower_to_opencl(compilation& work);

inline constexpr const char* opencl_barrier = "_Z7barrierj";

/// Makes the module SPIR-V's, and the kernel one for groups of `size`, unless that is all zero.
void declare_spirv_kernel(compilation& work, const std::array<std::uint32_t, 3>& size);

llvm::Value* create_opencl_group_id(llvm::IRBuilderBase& builder, unsigned axis);
llvm::Value* create_opencl_local_id(llvm::IRBuilderBase& builder, unsigned axis);
llvm::CallInst* create_opencl_barrier(llvm::IRBuilderBase& builder);

/// Reinterprets a vector element by element. Each result is made from only the elements that it
/// overlaps, since the others may be poison.
void split_bitcast(llvm::BitCastInst& cast);

/// Leaves no operation on vectors.
llvm::Error scalarize_for_spirv(compilation& work);

/// Whether `legalize_operations` takes this intrinsic on vectors.
bool may_keep_lanes(const llvm::IntrinsicInst& call);

/// Expands or drops each intrinsic that is not on the allow-list.
llvm::Error legalize_operations(compilation& work);

/// Leaves only atomic operations on 32-bit and 64-bit integers.
llvm::Error legalize_atomics(compilation& work);

/// Leaves only integers of 1, 8, 16, 32 and 64 bits.
llvm::Error legalize_integers(compilation& work);

/// Leaves no `freeze`, and no poison where one was.
llvm::Error remove_freezes(compilation& work);

/// SPIR-V reads address space 0 as private. This makes pointers generic and tables global, keeps
/// allocas private, and then infers what it can.
llvm::Error assign_address_spaces(compilation& work);

/// Keeps a kernel away from the parts of PoCL that would miscompile it.
llvm::Error avoid_pocl_faults(compilation& work);

/// Calls the built-ins of OpenCL.std. Run after the last optimisation.
llvm::Error lower_math_to_spirv(compilation& work);

/// Runs llvm-spirv as a child process: as a library, it calls `exit` on IR that it does not like.
llvm::Error translate_to_spirv(compilation& work);

/// Makes each maths call one to OpenCL's built-in, whose name follows `prefix`.
void call_builtins_for_math(llvm::Module& module, llvm::StringRef prefix);

} // namespace kiln::jit
