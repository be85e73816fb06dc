// Compiles on a thread of its own, so that launches need not wait.
#pragma once

#include <functional>

namespace kiln::program {

/// Tasks run one at a time, in order, and must not throw. When the process exits, the one that is
/// running finishes first, before LLVM's static objects are destroyed, and the rest are dropped.
void compile_in_background(std::function<void()> task);

/// Waits until no task is running or queued.
void drain_background();

} // namespace kiln::program
