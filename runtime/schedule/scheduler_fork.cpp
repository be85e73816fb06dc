// Carries the task graph into a forked child.
//
// The fork falls between two operations on each device that survives it, and the child goes on from
// there. Host tasks stay the parent's, since what they do can be seen from outside. They, and the
// commands of the other devices, do nothing in the child, and their queues report that.
#include "schedule/execution.hpp"
#include "schedule/scheduler.hpp"

#include <thread>

namespace kiln::runtime {
namespace {

/// Stands in for a stream whose driver stayed behind.
class lost_stream final : public stream {
public:
  start_cost predict(const operation&) const override { return start_cost::brief; }
  void start(const operation&, run_entry& entry) override { finish_through(entry.ticket); }
  void wait(std::uint64_t) override {}
};

/// One that uses a mutex may be waiting for the thread that forks.
bool is_in_an_operation(const queue* busy) {
  if (!busy->roles.has_starter || !busy->device->info.survives_fork) {
    return false;
  }
  for (const command* next = busy->oldest; next != nullptr; next = next->newer) {
    if (next->state == stage::starting) {
      return !uses_a_mutex(*next);
    }
  }
  return false;
}

/// A thread of the parent's may have been changing the action, so it is not destroyed.
void forget_action(command& lost) { std::construct_at(&lost.action); }

} // namespace

void scheduler::pause_for_fork() {
  mutex_.lock();
  is_forking_ = true;
  while (!is_inherited_ && std::ranges::any_of(graph_.busy_queues(), is_in_an_operation)) {
    mutex_.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    mutex_.lock();
  }
}

// The child may be about to exec, so the rest waits until it next uses the scheduler.
void scheduler::resume_after_fork(bool is_child) {
  is_forking_ = false;
  is_inherited_ = is_inherited_ || is_child;
  mutex_.unlock();
}

void scheduler::forget_parents_threads(queue& inherited) {
  inherited.roles = {};
  inherited.generation = fork_generation();
}

void scheduler::adopt_from_parent() {
  is_inherited_ = false;
  std::vector<ref<command>> cut_off;
  const std::vector<ref<queue>> queues(graph_.busy_queues().begin(), graph_.busy_queues().end());
  for (const ref<queue>& busy : queues) {
    forget_parents_threads(*busy);
    const bool has_lost_device = busy->device != nullptr && !busy->device->is_usable();
    for (command* next = busy->oldest; next != nullptr; next = next->newer) {
      next->waiters = nullptr;
      if (next->is_hold() || next == own_task_) {
        continue;
      }
      const bool is_lost =
          !next->is_on_stream() || has_lost_device || next->state == stage::starting;
      if (is_lost && !next->event.sinks.empty()) {
        next->event.sinks.front()->note_lost_commands();
      }
      if (next->state >= stage::starting) {
        next->state = stage::started;
        busy->retired_ticket = std::max(busy->retired_ticket, next->entry.ticket);
        forget_action(*next);
        cut_off.emplace_back(next);
      } else if (is_lost) {
        forget_action(*next);
        if (!next->is_on_stream()) {
          next->action.payload = host_task{[] {}};
        }
      }
    }
    busy->started = {};
    if (has_lost_device) {
      std::construct_at(&busy->stream, new lost_stream);
    }
  }
  for (const ref<command>& done : cut_off) {
    complete(*done);
  }
  for (const ref<queue>& busy : queues) {
    if (busy->ordered.front() != nullptr) {
      schedule_starter(*busy);
    }
  }
}

} // namespace kiln::runtime
