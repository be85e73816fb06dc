// Guesses how an index differs between neighbouring lanes, where no scalar test can confirm it.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

/// Only for an index that is put together from quotients and remainders of the work-item's id, as
/// when a kernel takes a flat id apart into coordinates. It takes each unknown stride for one.
std::optional<std::int64_t> likely_step(const shape_analysis& shapes, llvm::Value* index);

} // namespace kiln::jit::cpu
