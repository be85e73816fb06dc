// Runs an instruction that has no vector form for one active lane after another.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Returns the wide result, or null if nothing uses it.
llvm::Value* replicate(lane_values& values, llvm::Instruction& instruction);

} // namespace kiln::jit::cpu
