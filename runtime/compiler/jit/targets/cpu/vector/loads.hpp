// Gives a load its vector form.
#pragma once

#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// The load's type must be one that a vector can hold.
llvm::Value* widen_load(lane_values& values, const vector_unit& unit, llvm::LoadInst& load);

} // namespace kiln::jit::cpu
