// What the two targets that OpenCL launches, SPIR-V and PTX, have in common.
#pragma once

#include "jit/kernel_ir.hpp"

namespace kiln::jit {

/// SPIR-V and PTX number these address spaces alike.
inline constexpr unsigned global_space = 1;
inline constexpr unsigned local_space = 3;

/// Reads an id from the hardware, as a 64-bit integer.
using id_reader = llvm::Value* (*)(llvm::IRBuilderBase& builder, unsigned axis);

struct hardware_ids {
  id_reader local_id;
  id_reader group_id;
};

/// Lowers the three kinds of id, and keeps the work-items past the end of a range out of the
/// kernel.
void lower_ids(compilation& work, const hardware_ids& hardware);

/// Gives every loop one entry. PoCL 7.1 crashes on a loop with two that follows a barrier, and
/// on NVIDIA a kernel with one gave a wrong result (tests/differential/regressions).
llvm::Error make_reducible(compilation& work);

/// Gives the kernel the arguments that `program::artifact` describes. Pointers become integers,
/// since drivers take every pointer argument for a buffer. No launch value can be added afterwards.
void make_opencl_signature(compilation& work);

/// Leaves no arithmetic, conversion or memory access on an integer of 1 bit, except its extension.
/// Run it after the last optimisation.
llvm::Error legalize_booleans(compilation& work);

} // namespace kiln::jit
