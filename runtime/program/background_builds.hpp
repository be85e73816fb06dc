// Runs the compilations that no launch waits for.
#pragma once

#include <functional>

namespace kiln::program {

/// Builds run one at a time, in order, and must not throw. When the process exits, the one that is
/// running finishes and the rest are dropped. A forked child runs none of its parent's.
void build_in_background(std::function<void()> build);

} // namespace kiln::program
