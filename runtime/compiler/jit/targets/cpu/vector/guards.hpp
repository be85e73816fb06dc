// Builds the scalar tests that confirm what the shape analysis has guessed.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Whether the instruction has its shape in this row, given that its operands have theirs.
llvm::Value* test_guard(lane_values& values, llvm::Instruction& instruction, unsigned row);

/// Whether every lane is active and has the condition. May be false if a guess fails.
llvm::Value* test_every_lane(lane_values& values, llvm::Value* condition);

} // namespace kiln::jit::cpu
