// Carries the task graph into a forked child.
//
// A command that is pending at the fork stays the parent's, since what it does may be seen from
// outside. In the child it is lost: it never runs, and whatever needs its results throws.
#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "schedule/scheduler.hpp"

#include <thread>

namespace kiln::runtime {
namespace {

/// The wait has an end, because a kernel may be waiting for the thread that forks, or running on
/// it.
constexpr std::uint64_t longest_wait_nanoseconds = 1'000'000'000;

/// Whether it is on a stream whose results a child could use, and will finish by itself.
bool is_worth_waiting_for(const command& next) {
  return next.entry.ticket != 0 && next.owner->device->info.survives_fork;
}

bool has_finished(const command& next) {
  return next.state == stage::started && next.is_on_stream() &&
         next.entry.ticket <= next.owner->stream->finished();
}

} // namespace

void scheduler::pause_for_fork() {
  mutex_.lock();
  const std::uint64_t last = graph_.last_sequence();
  const auto is_busy = [&](const queue* busy) {
    for (const command* next = busy->oldest; next != nullptr && next->sequence <= last;
         next = next->newer) {
      if (is_worth_waiting_for(*next)) {
        return true;
      }
    }
    return false;
  };
  const std::uint64_t deadline = monotonic_nanoseconds() + longest_wait_nanoseconds;
  while (!is_inherited_ && std::ranges::any_of(graph_.busy_queues(), is_busy) &&
         monotonic_nanoseconds() < deadline) {
    for (const queue* busy : graph_.busy_queues()) {
      // What runs beside its stream completes only when somebody looks.
      if (command* running = busy->started.back();
          running != nullptr && !busy->roles.has_retirer && is_worth_waiting_for(*running)) {
        awaited(*running);
      }
    }
    mutex_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    mutex_.lock();
  }
}

// The child may be about to exec, so the rest waits until it next uses the scheduler.
void scheduler::resume_after_fork(bool is_child) {
  is_inherited_ = is_inherited_ || is_child;
  mutex_.unlock();
}

void scheduler::forget_parents_threads(queue& inherited) {
  inherited.roles = {};
  inherited.generation = fork_generation();
}

void scheduler::adopt_from_parent() {
  is_inherited_ = false;
  for (queue* busy : graph_.busy_queues()) {
    forget_parents_threads(*busy);
  }
  graph_.drop_all([](command& pending) {
    pending.waiters = nullptr;
    if (pending.is_hold() || &pending == own_task_) {
      return false;
    }
    if (!has_finished(pending)) {
      pending.event.is_lost = true;
      pending.owner->has_lost_commands = pending.owner->device != nullptr;
    }
    // A thread of the parent's may have been changing it, so it is not destroyed.
    std::construct_at(&pending.action);
    return true;
  });
}

void scheduler::refuse_lost_command() {
  fail(errc::runtime, "a command that was pending at the fork did not run in this child process; "
                      "wait for its queue before forking");
}

} // namespace kiln::runtime
