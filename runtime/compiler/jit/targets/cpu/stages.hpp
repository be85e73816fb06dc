// The part of the CPU target that another target can start with.
#pragma once

#include "jit/math/table.hpp"
#include "jit/stage.hpp"

#include <span>

namespace kiln::jit::cpu {

/// They leave a `native::entry` in which barriers have become loops and work-items vector lanes,
/// and its `native::layout` as a global. Its maths calls are not yet bound to a library.
std::span<const stage> vectorizing_stages();

/// Those, and the ones that leave only the maths calls and the code generator's work.
std::span<const stage> optimizing_stages();

/// As `target_hooks::prefers_library`, for code that may use all of the processor's instructions.
bool prefers_library(const program::target& device, const math::function& function);

} // namespace kiln::jit::cpu
