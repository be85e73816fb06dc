// Computes a strided value once for each row.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Sets the instruction's bases. If it is speculated and its guess fails, jumps to `declined`.
void emit_strided(lane_values& values, llvm::Instruction& instruction, llvm::BasicBlock* declined);

/// Runs an instruction that has no result, and whose operands are all uniform.
void emit_once(lane_values& values, llvm::Instruction& instruction);

} // namespace kiln::jit::cpu
