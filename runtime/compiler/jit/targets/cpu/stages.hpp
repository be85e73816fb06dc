// The part of the CPU target that another target can start with.
#pragma once

#include "jit/stage.hpp"

#include <span>

namespace kiln::jit::cpu {

/// They leave a `native::entry` in which barriers have become loops and work-items vector lanes,
/// and its `native::layout` as a global. Its maths calls are not yet bound to a library.
std::span<const stage> vectorizing_stages();

} // namespace kiln::jit::cpu
