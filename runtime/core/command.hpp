// One node of the dependency graph: what it does, what it needs, and how far it has come.
#pragma once

#include "core/device.hpp"
#include "core/error_sink.hpp"
#include "core/region.hpp"

#include <condition_variable>
#include <functional>

namespace kiln::core {

class buffer_storage;
class queue;

enum class action : std::uint8_t {
  // These run on their queue's stream.
  none,
  kernel,
  copy,
  fill,
  native, ///< Only the stream's own back end knows what `command::native` holds.
  // These do not.
  host_task, ///< Runs `command::work` on a background thread.
  hold       ///< Does nothing, until its owner tells the scheduler that it is finished.
};

/// A command only moves forward through these.
enum class stage : std::uint8_t {
  waiting,  ///< For other commands.
  ordered,  ///< It has its place on the stream, after everything that it depends on.
  starting, ///< A thread is handing it to the stream.
  started,
  complete
};

/// Bytes [begin, end) of a buffer that a command uses.
struct requirement {
  ref<buffer_storage> storage;
  std::size_t begin = 0;
  std::size_t end = 0;
  device* place = nullptr; ///< Null for the host's memory.
  bool needs_contents = true;
  bool writes = false;
  ref<counted> accessor;
};

/// A copy of a kernel's closure, at the alignment that its type needs.
class closure_copy {
public:
  /// Copies `size` bytes to the start of `room` bytes.
  void assign(const void* source, std::size_t size, std::size_t room, std::size_t alignment);
  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }

private:
  std::vector<std::byte> storage_;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

struct kernel_launch {
  const abi::unit* unit = nullptr;
  closure_copy closure;
  program::launch_block block;
  program::launch_shape shape;
  /// How often the user's function runs, which a work-item that loops makes more than once.
  std::uint64_t points = 0;
  std::vector<program::constant_value> constants;
  std::shared_ptr<const program::codelet_set> codelets;
  std::shared_ptr<program::executable> code;
  std::shared_ptr<program::failure_record> failure;
  std::shared_ptr<allocation> scratch;
};

/// A thread that sleeps until a command changes its stage.
struct waiter {
  std::condition_variable wake;
  waiter* next = nullptr;
};

/// Commands are recycled with the capacity of their vectors, so a warm launch allocates nothing.
class command final : public counted {
public:
  static ref<command> make();

  bool is_on_stream() const { return kind < action::host_task; }
  bool is_complete() const {
    const bool is_done = state.load(std::memory_order_acquire) == stage::complete;
    KILN_NOTE_ORDER(acquire, &state);
    return is_done;
  }
  /// Whether an operand, or any word of the kernel's closure, is an address in `memory`.
  bool points_into(std::span<const std::byte> memory) const;
  /// Records an asynchronous error.
  void report(std::exception_ptr error);
  /// Lets go of everything that only the action needed.
  void release_resources();

  // What to do. Set before submission.
  action kind = action::none;
  kernel_launch launch;
  region destination;
  region source;
  std::size_t bytes = 0;       ///< To copy or fill.
  bool is_all_on_host = false; ///< The regions that the action uses are in the host's memory.
  std::vector<std::byte> pattern;
  std::function<void()> work;
  ref<counted> native;
  std::vector<requirement> requirements;
  std::vector<ref<counted>> retained;
  /// Run on the host after the action, before the command is complete.
  std::vector<std::function<void()>> epilogues;

  // The graph. Once submitted, only the holder of the scheduler's lock touches these.
  ref<queue> owner;                       ///< Until complete.
  std::vector<ref<command>> dependencies; ///< Until complete.
  std::atomic<stage> state = stage::waiting;
  std::uint32_t blockers = 0;
  bool is_awaited = false; ///< Something needs to learn promptly that it has finished.
  std::vector<command*> successors;
  std::uint64_t sequence = 0; ///< Its place among all submissions.
  std::uint64_t ticket = 0;   ///< Its place on the stream.
  command* next_on_stream = nullptr;
  command* older = nullptr;
  command* newer = nullptr;
  waiter* waiters = nullptr;

  // What its event reports.
  device* target = nullptr;
  /// Its queue's, then those of the commands that it depends on.
  std::vector<ref<error_sink>> sinks;
  ref<counted> native_events; ///< What stands for it in its back end's own API.
  bool is_profiled = false;
  bool is_timed = false;
  std::uint64_t submit_time = 0;
  std::uint64_t start_time = 0;
  std::uint64_t end_time = 0;

private:
  command();
  ~command() override;
  void destroy() noexcept override;
};

} // namespace kiln::core
