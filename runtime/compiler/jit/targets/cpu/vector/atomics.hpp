// Gives an atomic update its vector form.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

/// Returns the wide result, or null if nothing uses it.
llvm::Value* widen_atomic(lane_values& values, llvm::AtomicRMWInst& atomic);

} // namespace kiln::jit::cpu
