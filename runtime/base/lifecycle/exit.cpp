// The one hook through which Kiln learns that the process is ending.
#include "base/lifecycle/exit.hpp"

#include "base/lifecycle/hook_list.hpp"

#include <cstdlib>
#include <sys/syscall.h>
#include <unistd.h>

namespace kiln {
namespace {

constinit std::atomic<bool> exiting = false;
constinit hook_list<void (*)()> hooks;

void run_hooks() {
  exiting = true;
  for (const auto* next = hooks.newest(); next != nullptr; next = next->older) {
    next->hook();
  }
}

/// `exit` destroys the calling thread's objects before it runs any `atexit` handler.
[[gnu::constructor]] void watch_main_thread() {
  struct watcher {
    ~watcher() { run_hooks(); }
  };
  if (syscall(SYS_gettid) == getpid()) {
    thread_local const watcher until_exit;
  }
}

} // namespace

bool is_exiting() { return exiting.load(std::memory_order_relaxed); }

void before_exit(void (*finish)()) {
  hooks.add(finish);
  std::atexit(run_hooks);
}

} // namespace kiln
