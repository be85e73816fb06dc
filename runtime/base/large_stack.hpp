// Runs a compiler on a stack that is deep enough for it, whatever thread asked.
#pragma once

#include <functional>

namespace kiln {

/// Returns when `work` has, and rethrows what it threw.
void run_on_large_stack(const std::function<void()>& work);

} // namespace kiln
