// Gives shuffles and ballots their vector form.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// The bundle is one sub-group, whose lanes are always in step.
void emit_collective(lane_values& values, llvm::CallInst& call);

} // namespace kiln::jit::cpu
