// Puts threads behind the task graph.
#include "schedule/scheduler.hpp"

#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/threads.hpp"
#include "base/stopwatch.hpp"
#include "schedule/execution.hpp"

#include <thread>

namespace kiln::runtime {
namespace {

/// How long a command that is probably brief is left for a waiter to run. The delay grows for as
/// long as waiters do run them, since each look takes a processor from a kernel for some
/// microseconds.
constexpr std::chrono::milliseconds shortest_starter_delay{1};
constexpr std::chrono::milliseconds longest_starter_delay{8};

/// Runs `work` in the background, and keeps the queue alive until then. It allocates nothing.
template <auto Work, typename Scheduler>
void run_for(Scheduler& self, queue& owner) {
  owner.retain();
  run_in_background([&self, &owner] {
    Work(self, owner);
    owner.release();
  });
}

bool needs_lost(const command& added) {
  const auto is_lost = [](const ref<command>& before) { return before && before->event.is_lost; };
  const auto reads_lost = [&](const requirement& use) {
    return use.needs_contents && use.buffer->has_writer_that(is_lost, use.begin, use.end);
  };
  return std::ranges::any_of(added.dependencies, is_lost) ||
         std::ranges::any_of(added.action.requirements, reads_lost);
}

} // namespace

thread_local const command* scheduler::own_task_ = nullptr;

scheduler::scheduler() : detached_(new queue(nullptr, nullptr, false, nullptr)) {
  before_exit([] {
    // A host task that exits would wait for itself.
    if (!is_background_thread()) {
      get().drain();
    }
  });
  on_fork(
      fork_rank::scheduler, [this] { pause_for_fork(); },
      [this](bool is_child) { resume_after_fork(is_child); });
}

scheduler& scheduler::get() {
  static auto* const instance = new scheduler;
  return *instance;
}

void scheduler::submit(command& added) {
  if (added.entry.is_timed) {
    added.entry.submit_time = monotonic_nanoseconds();
  }
  added.entry.is_watched = !added.action.requirements.empty();
  const bool is_hold = std::holds_alternative<hold>(added.action.payload);
  queue& owner = *added.owner;
  {
    lock held(*this);
    if (owner.generation != fork_generation()) {
      forget_parents_threads(owner);
    }
    if (fork_generation() != 0 &&
        (std::exchange(owner.has_lost_commands, false) || needs_lost(added))) {
      refuse_lost_command();
    }
    submitting_to_ = &owner;
    graph_.submit(added);
    submitting_to_ = nullptr;
    if (added.state == stage::ordered) {
      start_commands(held, owner, added.entry.ticket, start_cost::brief);
      limit_backlog(held, owner);
    }
  }
  // Nothing later would finish what a static destructor submits.
  if (is_exiting() && !is_hold && !is_background_thread()) {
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
      if (next->entry.ticket >= halfway) {
        await(held, *ref<command>(next));
        return;
      }
    }
  }
}

void scheduler::ordered(command& ready) {
  lock::wake_sleepers_on(ready);
  if (ready.is_awaited) {
    ready.owner->awaited_ticket = ready.entry.ticket;
  }
  if (ready.owner.get() != submitting_to_) {
    summon_starter(*ready.owner);
  }
}

void scheduler::released(command& ready) {
  lock::wake_sleepers_on(ready);
  if (ready.kind == command_kind::host_task) {
    run_in_background([this, &ready] {
      own_task_ = &ready;
      // The task's captures go last: a buffer among them would wait for this very command.
      const auto captures = run_host_task(ready);
      const lock held(*this);
      own_task_ = nullptr;
      complete(ready);
    });
  }
}

void scheduler::awaited(command& needed) {
  queue& owner = *needed.owner;
  owner.awaited_ticket = std::max(owner.awaited_ticket, needed.entry.ticket);
  if (needed.state == stage::ordered) {
    summon_starter(owner);
  } else if (needed.state == stage::started) {
    watch(owner);
  }
}

void scheduler::watch(queue& owner) {
  if (std::exchange(owner.roles.has_watcher, true)) {
    return;
  }
  run_for<[](scheduler& self, queue& watched) {
    lock held(self);
    while (watched.started.front() != nullptr &&
           watched.started.front()->entry.ticket <= watched.awaited_ticket) {
      self.await(held, *ref<command>(watched.started.front()));
    }
    watched.roles.has_watcher = false;
  }>(*this, owner);
}

void scheduler::summon_starter(queue& owner) {
  if (owner.roles.has_starter || std::exchange(owner.roles.is_starter_summoned, true)) {
    return;
  }
  run_for<[](scheduler& self, queue& behind) {
    lock held(self);
    behind.roles.is_starter_summoned = false;
    self.start_commands(held, behind, UINT64_MAX, start_cost::long_lasting);
  }>(*this, owner);
}

void scheduler::schedule_starter(queue& owner) {
  if (std::exchange(owner.roles.is_starter_scheduled, true)) {
    return;
  }
  run_for<[](scheduler& self, queue& behind) {
    std::uint64_t seen = 0;
    for (auto delay = shortest_starter_delay;; delay = std::min(2 * delay, longest_starter_delay)) {
      std::this_thread::sleep_for(delay);
      lock held(self);
      const bool is_idle = std::exchange(seen, behind.last_ticket) == behind.last_ticket;
      const bool is_needed = behind.ordered.front() != nullptr && !behind.roles.has_starter;
      if (is_idle || is_needed || behind.is_abandoned) {
        behind.roles.is_starter_scheduled = false;
        self.start_commands(held, behind, UINT64_MAX, start_cost::long_lasting);
        return;
      }
    }
  }>(*this, owner);
}

void scheduler::start_commands(lock& held, queue& owner, std::uint64_t last_ticket,
                               start_cost most) {
  if (std::exchange(owner.roles.has_starter, true)) {
    return;
  }
  while (owner.ordered.front() != nullptr && owner.ordered.front()->entry.ticket <= last_ticket &&
         (most == start_cost::long_lasting || predict_start(*owner.ordered.front()) <= most)) {
    command& next = owner.ordered.pop();
    next.state.store(stage::starting, std::memory_order_relaxed);
    const command* previous = owner.started.back();
    next.entry.previous_is_watched =
        previous != nullptr && (previous->is_awaited || !previous->is_unique());
    held.release_for([&] { start_on_stream(next); });
    next.state.store(stage::started, std::memory_order_relaxed);
    owner.started.push(next);
    if (next.entry.ticket > owner.stream->finished()) {
      lock::wake_sleepers_on(next);
      if (next.is_awaited || owner.is_abandoned) {
        awaited(next);
      }
    }
    retire(held, owner);
  }
  owner.roles.has_starter = false;
  if (const command* left = owner.ordered.front()) {
    if (left->entry.ticket > owner.awaited_ticket &&
        predict_start(*left) == start_cost::probably_brief) {
      schedule_starter(owner);
    } else {
      summon_starter(owner);
    }
  }
  if (is_verifying) {
    owner.check_invariants();
  }
}

void scheduler::retire(lock& held, queue& owner) {
  if (std::exchange(owner.roles.has_retirer, true)) {
    return;
  }
  const auto is_finished = [&](const command* next) {
    return next != nullptr && next->entry.ticket <= owner.stream->finished();
  };
  while (is_finished(owner.started.front())) {
    KILN_ASSERT(owner.started.front()->entry.ticket == owner.retired_ticket + 1);
    command_list batch;
    while (is_finished(owner.started.front())) {
      batch.push(owner.started.pop());
    }
    held.release_for([&] {
      for (command* done = batch.front(); done != nullptr; done = done->next_on_stream) {
        retire_from_stream(*done);
      }
    });
    owner.retired_ticket = batch.back()->entry.ticket;
    while (batch.front() != nullptr) {
      complete(batch.pop());
    }
  }
  owner.roles.has_retirer = false;
  if (is_verifying) {
    owner.check_invariants();
  }
}

void scheduler::complete(command& done) {
  lock::wake_sleepers_on(done);
  graph_.complete(done);
}

void scheduler::await(lock& held, command& awaited) {
  KILN_ASSERT(awaited.sequence != 0 || awaited.is_complete());
  const ref<queue> owner = awaited.owner;
  while (!awaited.is_complete()) {
    const std::uint64_t ticket = awaited.entry.ticket;
    const bool is_running = awaited.state == stage::started && awaited.is_on_stream();
    if (awaited.state == stage::ordered && !owner->roles.has_starter) {
      start_commands(held, *owner, ticket, start_cost::long_lasting);
    } else if (is_running && ticket > owner->stream->finished()) {
      held.release_for([&] { wait_on_stream(*owner->stream, awaited); });
      KILN_ASSERT(owner->stream->finished() >= ticket);
      retire(held, *owner);
    } else if (is_running && !owner->roles.has_retirer) {
      retire(held, *owner);
    } else {
      // The starter may stop short of this command, and must then not leave it for later.
      owner->awaited_ticket = std::max(owner->awaited_ticket, ticket);
      held.sleep_on(awaited);
    }
  }
}

void scheduler::wait(command& awaited) {
  if (!awaited.is_complete()) {
    lock held(*this);
    await(held, awaited);
  }
  if (awaited.event.is_lost) {
    refuse_lost_command();
  }
}

void scheduler::wait(queue& awaited) {
  lock held(*this);
  if (std::exchange(awaited.has_lost_commands, false)) {
    refuse_lost_command();
  }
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
  std::vector<ref<command>> users;
  lock held(*this);
  for (const queue* busy : graph_.busy_queues()) {
    // The retirer's commands have finished, and it may be releasing their actions.
    const command* first = busy->started.front();
    std::uint64_t on_stream = busy->last_ticket - busy->retired_ticket;
    for (command* next = busy->oldest; next != nullptr && on_stream != 0; next = next->newer) {
      if (next->entry.ticket == 0) {
        continue;
      }
      --on_stream;
      const bool is_retiring = next->state == stage::started &&
                               (first == nullptr || next->entry.ticket < first->entry.ticket);
      if (!is_retiring && points_into(std::get<operation>(next->action.payload), memory)) {
        users.emplace_back(next);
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
  if (asked.state == stage::ordered) {
    awaited(asked);
  } else if (asked.state == stage::started && asked.is_on_stream()) {
    const ref<queue> owner = asked.owner;
    held.release_for([&] { poll_stream(*owner->stream, asked); });
    retire(held, *owner);
  }
  return asked.state;
}

void scheduler::flush(queue& owner) {
  const lock held(*this);
  for (command* next = owner.oldest; next != nullptr; next = next->newer) {
    if (next->is_on_stream()) {
      next->is_awaited = true;
      awaited(*next);
    }
  }
}

bool scheduler::poll(queue& asked) {
  const auto newest = [&] {
    const lock held(*this);
    return ref<command>(asked.newest);
  };
  if (const ref<command> last = newest()) {
    poll(*last);
  }
  flush(asked);
  return !newest();
}

std::vector<ref<command>> scheduler::dependencies_of(const command& asked) {
  const lock held(*this);
  std::vector<ref<command>> found = asked.dependencies;
  if (asked.owner && asked.owner->is_in_order && asked.older != nullptr) {
    found.emplace_back(asked.older);
  }
  std::ranges::sort(found, {}, [](const ref<command>& before) { return before->sequence; });
  const auto repeats = std::ranges::unique(found);
  found.erase(repeats.begin(), repeats.end());
  return found;
}

void scheduler::acquire(command& hold) {
  lock held(*this);
  if (fork_generation() != 0 && needs_lost(hold)) {
    refuse_lost_command();
  }
  graph_.submit(hold);
  // The newest first, so that one wait covers a whole stream.
  for (auto before = hold.dependencies.rbegin(); before != hold.dependencies.rend(); ++before) {
    await(held, **before);
  }
  KILN_ASSERT(hold.state == stage::started);
}

void scheduler::finish(command& hold) {
  hold.release_action();
  const lock held(*this);
  complete(hold);
}

void scheduler::abandon(queue& left) {
  ref<error_sink> errors; // Its handler is the program's, and is destroyed without the lock.
  const lock held(*this);
  left.is_abandoned = true;
  if (left.oldest == nullptr) {
    // A starter's timer may keep the queue a little longer.
    errors = std::move(left.errors);
    errors->close();
  } else if (left.started.back() != nullptr && !is_exiting()) {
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
        if (next->state != stage::waiting && !next->is_hold()) {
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

} // namespace kiln::runtime
