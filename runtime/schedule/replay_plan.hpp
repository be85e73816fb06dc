// The few commands that stand for a recorded graph at each launch.
#pragma once

#include "schedule/recorded_command.hpp"

#include <deque>

namespace kiln::runtime {

/// Recorded commands in a row, which are submitted as one. Only a host task, a change of a buffer's
/// place or a kernel's output ends one.
class stretch {
public:
  /// The action for one more run. It shares no failure record with a run that is not complete.
  void fill(runtime::action& next, device& owner);

  std::vector<ref<command>> dependencies; ///< On commands outside the graph.
  barrier_kind barrier{};
  /// It leaves text for the host, which must be read before it runs again.
  bool has_output = false;

private:
  friend class replay_plan;

  operation_sequence* sequence() const;
  bool can_take(const runtime::action& next) const;
  void take(const recorded_command& next);

  runtime::action action_;
  /// If a kernel can fail: copies of the sequence, the one that has rested longest first.
  std::deque<ref<operation_sequence>> copies_;
};

struct replay_options {
  bool fuses = true;
  /// Without these, only the forms that are in memory are used.
  bool may_compile_fused = true;
  bool may_compile_folded = true;
};

/// The stretches run one after another, which is one of the orders that the commands allow.
class replay_plan {
public:
  /// `kind` is any stream of the device. Reductions move to `scratch`, so that the plan can run on
  /// any queue. Throws errc::invalid if the commands' memory has been freed.
  replay_plan(std::span<const recorded_command> commands, device& owner, const stream& kind,
              shared_scratch& scratch, const replay_options& options);

  std::vector<stretch> stretches; ///< Never empty.
  watched_memory memory;
  std::size_t kernel_count = 0;

private:
  void add(const recorded_command& next);
  /// Gives a stretch of its own to each step that such a stream cannot run in a sequence.
  void cut_for(const stream& kind);
  std::vector<prepared_launch*> launches() const;
  void fold_arguments(const device& owner, bool may_compile) const;
};

} // namespace kiln::runtime
