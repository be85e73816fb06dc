// The scheduler's side of a queue: its stream and its incomplete commands.
#pragma once

#include "launch/scratch.hpp"
#include "schedule/command.hpp"

#include <utility>

namespace kiln::runtime {

/// A first-in, first-out list through `command::next_on_stream`.
class command_list {
public:
  command* front() const { return front_; }
  command* back() const { return back_; }

  void push(command& added) {
    added.next_on_stream = nullptr;
    (back_ != nullptr ? back_->next_on_stream : front_) = &added;
    back_ = &added;
  }
  command& pop() {
    command& taken = *std::exchange(front_, front_->next_on_stream);
    if (front_ == nullptr) {
      back_ = nullptr;
    }
    return taken;
  }

private:
  command* front_ = nullptr;
  command* back_ = nullptr;
};

/// Which threads are at work on a queue. Each role has at most one thread, which lets go of the
/// scheduler's lock as it works and looks at the queue again before it gives the role up. So
/// whoever adds work for a role that is taken need do nothing more.
struct queue_roles {
  /// Moves commands from `ordered` to `started`.
  bool has_starter = false;
  /// Takes finished commands from `started`, and completes them.
  bool has_retirer = false;
  /// Waits for the commands in `started` up to `awaited_ticket`, in the background.
  bool has_watcher = false;
  /// Background jobs that will take the starter's role if it is free: at once, and after a delay.
  bool is_starter_summoned = false;
  bool is_starter_scheduled = false;
};

/// Its commands keep it alive, so a program need not wait before it drops its last handle.
///
/// An out-of-order queue also has one stream. Commands join it as their dependencies allow, so one
/// that is blocked holds up no other.
class queue final : public counted {
public:
  /// Without a device and a stream, the queue takes only commands that need neither.
  queue(runtime::device* owner, std::unique_ptr<runtime::stream> operations, bool in_order,
        sycl::async_handler handler)
      : device(owner), stream(std::move(operations)), is_in_order(in_order),
        overlaps(!in_order && stream && stream->can_overlap()),
        errors(new error_sink(std::move(handler))) {}

  /// What holds whenever the scheduler's lock is free.
  void check_invariants() const;

  runtime::device* const device;
  const std::unique_ptr<runtime::stream> stream;
  const bool is_in_order;
  const bool overlaps;    ///< Whether its stream is told what each command has to follow.
  ref<error_sink> errors; ///< Until it is abandoned.
  shared_scratch scratch;

  // Only the holder of the scheduler's lock touches the rest.
  command* oldest = nullptr; ///< The incomplete commands, linked in the order of submission.
  command* newest = nullptr;
  command* barrier = nullptr; ///< The newest of them that is one, unless the queue is in order.
  std::size_t busy_index = 0; ///< Its place in the graph's list, while `oldest` is set.

  // Tickets run without a gap through: the complete commands, the retirer's, `started`, the
  // starter's one, and `ordered`.
  command_list started;
  command_list ordered;
  std::uint64_t retired_ticket = 0;
  std::uint64_t last_ticket = 0;
  std::uint64_t awaited_ticket = 0; ///< The commands up to it are to start and retire promptly.

  queue_roles roles;
  std::uint32_t generation = fork_generation(); ///< Of the threads in `roles`.
  bool is_abandoned = false;                    ///< No handle is left that could wait for it.
  bool has_lost_commands = false;               ///< At a fork, and the child has not been told.

private:
  void destroy() noexcept override;
};

} // namespace kiln::runtime
