// Gives a computation its vector form.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Whether a vector can hold the instruction's result, and each of its operands.
bool has_lane_types(const llvm::Instruction& instruction);

/// The wide result of an instruction. One that accesses memory runs lane by lane.
llvm::Value* widen(lane_values& values, llvm::Instruction& instruction);

} // namespace kiln::jit::cpu
