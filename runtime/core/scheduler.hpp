// Puts threads behind the task graph: starts commands, waits for them and retires them.
#pragma once

#include "core/task_graph.hpp"

namespace kiln::core {

/// Thread-safe. Work goes to whichever thread is already there: the submitter starts what is
/// quick, a waiter starts what it waits for, and only the rest wakes a background thread. The lock
/// is never held while a driver, a kernel or the user's code runs.
class scheduler final : private task_graph::listener {
public:
  /// Never destroyed. When the process exits, it first finishes all the work that can run.
  static scheduler& get();
  /// From then on, drivers may have been torn down, so their objects are left to the system.
  static bool is_exiting();
  static bool is_locked_by_this_thread();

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
  std::vector<ref<command>> dependencies_of(const command& asked);

  /// Submits a hold and returns once the commands that it follows are complete.
  void acquire(command& hold);
  void finish(command& hold);

  /// The queue has lost its last handle.
  void abandon(queue& left);
  /// Waits for everything submitted so far that is not stuck behind a hold.
  void drain();

private:
  class lock;

  scheduler();

  void ordered(command& ready) override;
  void released(command& ready) override;
  void awaited(command& running) override;

  void await(lock& held, command& awaited);
  void start_commands(lock& held, queue& owner, std::uint64_t last_ticket, bool only_quick);
  void request_start(queue& owner);
  void retire(lock& held, queue& owner);
  void complete(command& done);
  void limit_backlog(lock& held, queue& owner);

  std::mutex mutex_;
  task_graph graph_{*this};
  ref<queue> detached_;
  /// The queue whose commands the lock's holder is about to start itself.
  const queue* submitting_to_ = nullptr;
};

} // namespace kiln::core
