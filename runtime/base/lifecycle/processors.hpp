// The processors that the process may use, which one of its threads may have given up for itself.
#pragma once

#include <optional>
#include <sched.h>
#include <string>

namespace kiln {

/// How many threads can run at once: one for each of the process's processors, within its
/// container's quota. Those are the ones that it had when Kiln was loaded, and the ones that any of
/// its threads or OpenMP's places have at the first call.
unsigned processor_count();

/// The processor time, in whole processors and rounded up, that the tightest of the process's
/// control groups allows. `root` is the folder that holds `proc` and `sys`.
std::optional<unsigned> processor_quota(const std::string& root = "");

/// Lets the calling thread run on all of the process's processors.
void unpin_this_thread();

/// Does that for as long as it lives, so that new threads are not pinned either.
class unpinned_thread {
public:
  unpinned_thread();
  unpinned_thread(const unpinned_thread&) = delete;
  unpinned_thread& operator=(const unpinned_thread&) = delete;
  ~unpinned_thread();

private:
  cpu_set_t before_;
};

} // namespace kiln
