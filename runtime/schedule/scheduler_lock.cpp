// Holds the scheduler's one lock.
#include "schedule/scheduler_lock.hpp"

#include "base/lifecycle/threads.hpp"
#include "schedule/command.hpp"

namespace kiln::runtime {
namespace {

thread_local bool holds_lock = false;

} // namespace

scheduler_lock::scheduler_lock(std::mutex& mutex) : is_held_(holds_lock) {
  KILN_ASSERT(!is_held_);
  guard_ = std::unique_lock(mutex);
  is_held_ = true;
}

bool scheduler_lock::is_held_by_this_thread() { return holds_lock; }

void scheduler_lock::run_unlocked(std::function<void()> work) {
  if (holds_lock) {
    run_in_background(std::move(work));
  } else {
    work();
  }
}

void scheduler_lock::sleep_on(command& watched) {
  waiter self;
  self.next = std::exchange(watched.waiters, &self);
  self.wake.wait(guard_);
  waiter** link = &watched.waiters;
  while (*link != &self) {
    link = &(*link)->next;
  }
  *link = self.next;
}

void scheduler_lock::wake_sleepers_on(command& changed) {
  for (waiter* sleeper = changed.waiters; sleeper != nullptr; sleeper = sleeper->next) {
    sleeper->wake.notify_one();
  }
}

} // namespace kiln::runtime
