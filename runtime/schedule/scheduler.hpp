// Puts threads behind the task graph: starts commands, waits for them and retires them.
#pragma once

#include "schedule/scheduler_lock.hpp"
#include "schedule/task_graph.hpp"

namespace kiln::runtime {

/// Bounds the memory that a program uses when it submits faster than the device runs.
inline constexpr std::uint64_t longest_backlog = 1024;

/// Thread-safe. Work goes to whichever thread is already there: the submitter starts what is
/// certainly brief, a waiter starts what it waits for, and only the rest needs a background thread.
/// queue.hpp has the roles that those threads take.
///
/// In a forked child, to wait for a lost command or to use what it was to write throws
/// errc::runtime. So does the first use of its queue.
class scheduler final : private task_graph::listener {
public:
  /// Never destroyed. When the process exits, it first finishes all the work that can run.
  static scheduler& get();

  /// A queue with no device, for commands that belong to none.
  const ref<queue>& detached_queue() const { return detached_; }

  /// Blocks only if the queue's stream is very far behind. The caller keeps the queue alive.
  void submit(command& added);
  void wait(command& awaited);
  /// Waits for the commands that were submitted before the call.
  void wait(queue& awaited);
  /// Waits for the commands that point into `memory`, but for those that others still hold back:
  /// what they wait for may be the caller.
  void wait_for_users(std::span<const std::byte> memory);
  /// The command's stage, after asking its stream.
  stage poll(command& asked);
  /// Has the queue's commands start and retire promptly, as if a thread were waiting for them.
  void flush(queue& owner);
  /// Whether the queue has no incomplete command, after flushing it and asking its stream.
  bool poll(queue& asked);
  /// The commands that it follows directly, each once. None once it is complete.
  std::vector<ref<command>> dependencies_of(const command& asked);

  /// Submits a hold and returns once the commands that it follows are complete.
  void acquire(command& hold);
  void finish(command& hold);

  /// The queue has lost its last handle. If it is idle, its `errors` are taken from it.
  void abandon(queue& left);

private:
  /// Also brings the graph up to date in a child that has just been forked.
  class lock : public scheduler_lock {
  public:
    explicit lock(scheduler& owner) : scheduler_lock(owner.mutex_) {
      if (owner.is_inherited_) {
        owner.adopt_from_parent();
      }
    }
  };

  scheduler();

  void ordered(command& ready) override;
  void released(command& ready) override;
  void awaited(command& needed) override;

  void await(lock& held, command& awaited);
  /// Up to `last_ticket`, for as long as none is expected to cost more than `most`.
  void start_commands(lock& held, queue& owner, std::uint64_t last_ticket, start_cost most);
  void summon_starter(queue& owner);
  void schedule_starter(queue& owner);
  void watch(queue& owner);
  void retire(lock& held, queue& owner);
  void complete(command& done);
  void limit_backlog(lock& held, queue& owner);
  /// Waits for everything submitted so far that is not stuck behind a hold.
  void drain();

  // In scheduler_fork.cpp.
  void pause_for_fork();
  void resume_after_fork(bool is_child);
  void adopt_from_parent();
  static void forget_parents_threads(queue& inherited);
  [[noreturn]] static void refuse_lost_command();

  std::mutex mutex_;
  task_graph graph_{*this};
  ref<queue> detached_;
  /// The queue whose commands the lock's holder is about to start itself.
  const queue* submitting_to_ = nullptr;
  bool is_inherited_ = false; ///< The graph is still as the parent process left it.
  /// The host task that this thread is running.
  static thread_local const command* own_task_;
};

} // namespace kiln::runtime
