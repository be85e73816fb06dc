// Threads for work that may block for any length of time.
#pragma once

#include <functional>

namespace kiln {

/// Starts `job`, which must not throw, without waiting for any other job. Idle threads sleep, and
/// end after a while. A forked child does not run the jobs that were waiting in its parent.
void run_in_background(std::function<void()> job);

bool is_background_thread();

} // namespace kiln
