// One node of the dependency graph: an action, its place in the graph, and what its event reports.
#pragma once

#include "device/stream.hpp"
#include "schedule/action.hpp"
#include "schedule/error_sink.hpp"

#include <condition_variable>

namespace kiln::runtime {

class command;
class queue;

/// A command only moves forward through these.
enum class stage : std::uint8_t {
  waiting,  ///< For other commands.
  ordered,  ///< It has its place on the stream, after everything that it depends on.
  starting, ///< A thread is handing it to the stream.
  started,
  complete
};

/// In the order of the alternatives of `payload`.
enum class command_kind : std::uint8_t { operation, host_task, hold };

/// A barrier goes before every later command of its queue, and after these.
enum class barrier_kind : std::uint8_t { none, after_dependencies, after_all };

/// A thread that sleeps until a command changes its stage.
struct waiter {
  std::condition_variable wake;
  waiter* next = nullptr;
};

/// What outlives the action, for as long as the program keeps an event.
struct event_record {
  runtime::device* device = nullptr; ///< Null for a command that the program has no event for.
  /// Its queue's, then those of the commands that it depends on. Fixed once it is submitted.
  std::vector<ref<error_sink>> sinks;
  ref<counted> native;  ///< What stands for it in its back end's own API.
  ref<command> opening; ///< If it stands for several commands and is profiled, the first of them.
  bool is_profiled = false;
  bool is_recorded = false; ///< A graph took the command, and this one stands for no run of it.
  bool is_lost = false;     ///< It was pending when this process was forked, and never ran here.
};

class command : public counted {
public:
  bool is_on_stream() const { return kind == command_kind::operation; }
  bool is_hold() const { return kind == command_kind::hold; }
  bool is_complete() const {
    const bool is_done = state.load(std::memory_order_acquire) == stage::complete;
    KILN_NOTE_ORDER(acquire, &state);
    return is_done;
  }

  /// Records an asynchronous error.
  void report(std::exception_ptr error);
  /// Has this command's event also deliver the errors that `before`'s would.
  void inherit_sinks(const command& before);
  /// Lets go of everything that only the action needed. Never under the scheduler's lock.
  virtual void release_action() { action.clear(); }

  /// Set before submission. From `starting` until complete, only the thread that runs or retires
  /// the command may change it.
  runtime::action action;
  event_record event;
  run_entry entry;

  // The graph. Once submitted, only the holder of the scheduler's lock touches these.
  ref<queue> owner;                       ///< Until complete.
  std::vector<ref<command>> dependencies; ///< Until complete.
  std::atomic<stage> state = stage::waiting;
  std::uint32_t blockers = 0; ///< How often it is among the `successors` of others.
  command_kind kind{};        ///< Of the payload that it was submitted with.
  barrier_kind barrier{};
  bool is_awaited = false; ///< Something needs to learn promptly that it has finished.
  std::vector<command*> successors;
  std::uint64_t sequence = 0; ///< Its place among all submissions.
  command* next_on_stream = nullptr;
  command* older = nullptr;
  command* newer = nullptr;
  waiter* waiters = nullptr;

protected:
  /// Makes a command that nothing refers to like a new one, but for the capacity of its vectors.
  void reset();
  void destroy() noexcept override;
};

} // namespace kiln::runtime
