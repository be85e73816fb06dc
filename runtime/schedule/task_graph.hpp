// Decides when commands may run. A state machine: it has no lock, no thread and no device.
#pragma once

#include "schedule/queue.hpp"

#include <span>

namespace kiln::runtime {

/// A dependency is met when the earlier command is complete, or as soon as it is ordered if both
/// run on one stream. So no stream ever holds a command that waits for anything outside it.
class task_graph {
public:
  /// Told what is to happen next. It must not call back into the graph.
  class listener {
  public:
    virtual ~listener() = default;
    /// The command joined its queue's `ordered` list.
    virtual void ordered(command& ready) = 0;
    /// A command that needs no stream has started.
    virtual void released(command& ready) = 0;
    /// Something now waits for the completion of a command that has its place on a stream.
    virtual void awaited(command& needed) = 0;
  };

  explicit task_graph(listener& observer) : listener_(observer) {}

  /// Adds a command whose `owner`, `dependencies` and `action` are set, and keeps it alive. The
  /// commands that it follows through buffers join its `dependencies`.
  void submit(command& added);
  /// Ends a started command, which its queue's lists must no longer hold, and lets go of it.
  void complete(command& done);

  /// Ends at once, with no word to the listener, each incomplete command that `is_dropped`. The
  /// rest must need no stream, and are left started and with no edges.
  void drop_all(const std::function<bool(command&)>& is_dropped);

  /// The queues that have incomplete commands.
  std::span<queue* const> busy_queues() const { return busy_; }
  std::uint64_t last_sequence() const { return sequence_; }

private:
  void follow_buffers(command& added);
  static void follow_barriers(command& added);
  void add_edge(command& before, command& after);
  void release(command& ready);
  void link(command& added);
  void unlink(command& done);

  listener& listener_;
  std::uint64_t sequence_ = 0;
  std::vector<queue*> busy_;
  std::vector<command*> ready_;
  std::vector<ref<command>> conflicts_;
};

} // namespace kiln::runtime
