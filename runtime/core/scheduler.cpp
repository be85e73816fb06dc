// Puts threads behind the task graph.
#include "core/scheduler.hpp"

#include "base/stopwatch.hpp"
#include "core/background.hpp"
#include "core/execution.hpp"

#include <cstdlib>
#include <sys/syscall.h>
#include <unistd.h>

namespace kiln::core {
namespace {

/// Bounds the memory that a program uses when it submits faster than the device runs.
constexpr std::uint64_t longest_backlog = 1024;

thread_local bool holds_lock = false;
constinit std::atomic<bool> exiting = false;
constinit std::atomic<pid_t> scheduling_process = 0;

void finish_before_exit() {
  exiting = true;
  // A forked child has none of the threads, and a host task that exits would wait for itself.
  if (scheduling_process == getpid() && !is_background_thread()) {
    scheduler::get().drain();
  }
}

/// exit() destroys the calling thread's objects before it runs any atexit handler, so this drains
/// the queues while drivers and compilers, with all their lazily made statics, are still whole.
[[gnu::constructor]] void drain_when_main_thread_exits() {
  struct exit_hook {
    ~exit_hook() { finish_before_exit(); }
  };
  if (syscall(SYS_gettid) == getpid()) {
    thread_local const exit_hook hook;
  }
}

void wake_waiters(command& changed) {
  for (waiter* sleeper = changed.waiters; sleeper != nullptr; sleeper = sleeper->next) {
    sleeper->wake.notify_one();
  }
}

} // namespace

class scheduler::lock {
public:
  explicit lock(scheduler& owner) : guard_(owner.mutex_) { is_held_ = true; }
  ~lock() { is_held_ = false; }

  template <typename Work>
  void release_for(Work work) noexcept {
    is_held_ = false;
    guard_.unlock();
    work();
    guard_.lock();
    is_held_ = true;
  }

  /// May return before the command has changed.
  void sleep_on(command& watched) {
    waiter self;
    self.next = std::exchange(watched.waiters, &self);
    self.wake.wait(guard_);
    waiter** link = &watched.waiters;
    while (*link != &self) {
      link = &(*link)->next;
    }
    *link = self.next;
  }

private:
  std::unique_lock<std::mutex> guard_;
  bool& is_held_ = holds_lock; ///< Finding a thread's variable takes a call.
};

scheduler::scheduler() : detached_(new queue(nullptr, false, nullptr)) {
  scheduling_process = getpid();
  std::atexit(finish_before_exit);
}

scheduler& scheduler::get() {
  static auto* const instance = new scheduler;
  return *instance;
}

bool scheduler::is_exiting() { return exiting; }
bool scheduler::is_locked_by_this_thread() { return holds_lock; }

void scheduler::submit(command& added) {
  if (added.is_timed) {
    added.submit_time = monotonic_nanoseconds();
  }
  queue& owner = *added.owner;
  {
    lock held(*this);
    submitting_to_ = &owner;
    graph_.submit(added);
    submitting_to_ = nullptr;
    if (added.state == stage::ordered) {
      start_commands(held, owner, added.ticket, true);
      limit_backlog(held, owner);
    }
  }
  // Nothing later would finish what a static destructor submits.
  if (exiting.load(std::memory_order_relaxed) && added.kind != action::hold &&
      !is_background_thread()) {
    drain();
  }
}

void scheduler::limit_backlog(lock& held, queue& owner) {
  if (owner.last_ticket - owner.retired_ticket <= longest_backlog) {
    return;
  }
  const std::uint64_t halfway = owner.last_ticket - longest_backlog / 2;
  for (const command_list* list : {&owner.started, &owner.ordered}) {
    for (command* next = list->front(); next != nullptr; next = next->next_on_stream) {
      if (next->ticket >= halfway) {
        await(held, *ref<command>(next));
        return;
      }
    }
  }
}

void scheduler::ordered(command& ready) {
  wake_waiters(ready);
  if (ready.owner.get() != submitting_to_) {
    request_start(*ready.owner);
  }
}

void scheduler::released(command& ready) {
  wake_waiters(ready);
  if (ready.kind == action::host_task) {
    run_in_background([this, &ready] {
      // The task's captures go last: a buffer among them would wait for this very command.
      const auto captures = run_host_task(ready);
      const lock held(*this);
      complete(ready);
    });
  }
}

void scheduler::awaited(command& running) {
  queue* owner = running.owner.get();
  owner->awaited_ticket = std::max(owner->awaited_ticket, running.ticket);
  if (std::exchange(owner->is_watched, true)) {
    return;
  }
  owner->retain();
  run_in_background([this, owner] {
    {
      lock held(*this);
      while (owner->started.front() != nullptr &&
             owner->started.front()->ticket <= owner->awaited_ticket) {
        await(held, *ref<command>(owner->started.front()));
      }
      owner->is_watched = false;
    }
    owner->release();
  });
}

void scheduler::request_start(queue& owner) {
  if (owner.is_starting || std::exchange(owner.is_start_requested, true)) {
    return;
  }
  owner.retain();
  run_in_background([this, &owner] {
    {
      lock held(*this);
      owner.is_start_requested = false;
      start_commands(held, owner, UINT64_MAX, false);
    }
    owner.release();
  });
}

void scheduler::start_commands(lock& held, queue& owner, std::uint64_t last_ticket,
                               bool only_quick) {
  if (std::exchange(owner.is_starting, true)) {
    return;
  }
  while (owner.ordered.front() != nullptr && owner.ordered.front()->ticket <= last_ticket &&
         (!only_quick || starts_quickly(*owner.ordered.front()))) {
    command& next = owner.ordered.pop();
    next.state.store(stage::starting, std::memory_order_relaxed);
    const command* previous = owner.started.back();
    const bool previous_is_watched =
        previous != nullptr && (previous->is_awaited || !previous->is_unique());
    held.release_for([&] { start_on_stream(next, previous_is_watched); });
    next.state.store(stage::started, std::memory_order_relaxed);
    owner.started.push(next);
    if (next.ticket > owner.stream->finished()) {
      wake_waiters(next);
      if (next.is_awaited || owner.is_abandoned) {
        awaited(next);
      }
    }
    retire(held, owner);
  }
  owner.is_starting = false;
  if (owner.ordered.front() != nullptr) {
    request_start(owner);
  }
}

void scheduler::retire(lock& held, queue& owner) {
  if (std::exchange(owner.is_retiring, true)) {
    return;
  }
  const auto is_finished = [&](const command* next) {
    return next != nullptr && next->ticket <= owner.stream->finished();
  };
  while (is_finished(owner.started.front())) {
    command_list batch;
    while (is_finished(owner.started.front())) {
      batch.push(owner.started.pop());
    }
    held.release_for([&] {
      for (command* done = batch.front(); done != nullptr; done = done->next_on_stream) {
        retire_from_stream(*done);
      }
    });
    owner.retired_ticket = batch.back()->ticket;
    while (batch.front() != nullptr) {
      complete(batch.pop());
    }
  }
  owner.is_retiring = false;
}

void scheduler::complete(command& done) {
  wake_waiters(done);
  graph_.complete(done);
}

void scheduler::await(lock& held, command& awaited) {
  const ref<queue> owner = awaited.owner;
  while (!awaited.is_complete()) {
    const bool is_running = awaited.state == stage::started && awaited.is_on_stream();
    if (awaited.state == stage::ordered && !owner->is_starting) {
      start_commands(held, *owner, awaited.ticket, false);
    } else if (is_running && awaited.ticket > owner->stream->finished()) {
      held.release_for([&] { wait_on_stream(*owner->stream, awaited); });
      retire(held, *owner);
    } else if (is_running && !owner->is_retiring) {
      retire(held, *owner);
    } else {
      held.sleep_on(awaited);
    }
  }
}

void scheduler::wait(command& awaited) {
  if (!awaited.is_complete()) {
    lock held(*this);
    await(held, awaited);
  }
}

void scheduler::wait(queue& awaited) {
  lock held(*this);
  const std::uint64_t last = graph_.last_sequence();
  while (awaited.oldest != nullptr && awaited.oldest->sequence <= last) {
    command* newest = awaited.newest;
    while (newest->sequence > last) {
      newest = newest->older;
    }
    await(held, *ref<command>(newest));
  }
}

void scheduler::wait_for_users(std::span<const std::byte> memory) {
  lock held(*this);
  std::vector<ref<command>> users;
  for (const queue* busy : graph_.busy_queues()) {
    std::uint64_t on_stream = busy->last_ticket - busy->retired_ticket;
    for (command* next = busy->oldest; next != nullptr && on_stream != 0; next = next->newer) {
      if (next->ticket != 0) {
        --on_stream;
        if (next->points_into(memory)) {
          users.emplace_back(next);
        }
      }
    }
  }
  // The newest first, so that one wait covers a whole stream.
  for (auto user = users.rbegin(); user != users.rend(); ++user) {
    await(held, **user);
  }
}

stage scheduler::poll(command& asked) {
  lock held(*this);
  if (asked.state == stage::started && asked.is_on_stream()) {
    const ref<queue> owner = asked.owner;
    held.release_for([&] { poll_stream(*owner->stream, asked); });
    retire(held, *owner);
  }
  return asked.state;
}

std::vector<ref<command>> scheduler::dependencies_of(const command& asked) {
  const lock held(*this);
  return asked.dependencies;
}

void scheduler::acquire(command& hold) {
  lock held(*this);
  graph_.submit(hold);
  // The newest first, so that one wait covers a whole stream.
  for (auto before = hold.dependencies.rbegin(); before != hold.dependencies.rend(); ++before) {
    await(held, **before);
  }
}

void scheduler::finish(command& hold) {
  hold.release_resources();
  const lock held(*this);
  complete(hold);
}

void scheduler::abandon(queue& left) {
  const lock held(*this);
  left.is_abandoned = true;
  if (left.started.back() != nullptr && !exiting) {
    awaited(*left.started.back());
  }
}

void scheduler::drain() {
  lock held(*this);
  const std::uint64_t last = graph_.last_sequence();
  const auto find_runnable = [&]() -> command* {
    for (const queue* busy : graph_.busy_queues()) {
      for (command* next = busy->oldest; next != nullptr && next->sequence <= last;
           next = next->newer) {
        if (next->state != stage::waiting && next->kind != action::hold) {
          return next;
        }
      }
    }
    return nullptr;
  };
  while (command* next = find_runnable()) {
    await(held, *ref<command>(next));
  }
}

} // namespace kiln::core
