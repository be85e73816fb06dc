// The scheduler's side of a queue: its stream and its incomplete commands.
#pragma once

#include "core/command.hpp"

#include <utility>

namespace kiln::core {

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

/// Its commands keep it alive, so a program need not wait before it drops its last handle.
///
/// An out-of-order queue also has one stream. Commands join it as their dependencies allow, so one
/// that is blocked holds up no other.
class queue final : public counted {
public:
  /// Without a stream, the queue takes only commands that do not need one.
  queue(std::unique_ptr<core::stream> commands, bool in_order, sycl::async_handler handler)
      : stream(std::move(commands)), is_in_order(in_order),
        errors(new error_sink(std::move(handler))) {}
  ~queue() override { errors->close(); }

  const std::unique_ptr<core::stream> stream;
  const bool is_in_order;
  const ref<error_sink> errors;

  /// Kernels that run on one stream never overlap, so they share their scratch memory.
  std::mutex scratch_mutex;
  std::shared_ptr<allocation> scratch;
  std::size_t scratch_bytes = 0;

  // Only the holder of the scheduler's lock touches the rest.
  command* oldest = nullptr; ///< The incomplete commands, linked in the order of submission.
  command* newest = nullptr;
  command_list ordered;
  command_list started;
  std::uint64_t last_ticket = 0;
  std::uint64_t retired_ticket = 0;
  std::uint64_t awaited_ticket = 0; ///< The commands up to it are to be retired promptly.
  std::size_t busy_index = 0;       ///< Its place in the graph's list, while `oldest` is set.
  bool is_starting = false;
  bool is_start_requested = false;
  bool is_retiring = false;
  bool is_watched = false;
  bool is_abandoned = false; ///< No handle is left that could wait for it.
};

} // namespace kiln::core
