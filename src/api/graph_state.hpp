// What the handle of a graph that can be launched points to.
#pragma once

#include "api/recording.hpp"
#include "schedule/replay_plan.hpp"

namespace sycl::detail {

/// Thread-safe. Its launches run one after another, on any queue of its device and context.
class graph_state final : public counted {
public:
  /// `home` is the one queue that it is launched on, if there is only one.
  graph_state(const recording& source, bool fuses, std::optional<queue> home);

  /// Launches it in place of the group's action, or has the queue's recording take its commands.
  event launch(group_state& group);
  /// Takes the source's arguments. Throws errc::invalid, and changes nothing, unless the source has
  /// the same commands.
  void update(const recording& source);
  std::size_t kernel_count() const;

  const std::uint64_t id;
  const std::optional<queue> home;
  bool is_updatable = true;

private:
  struct version {
    std::vector<runtime::recorded_command> commands;
    runtime::replay_plan plan;
    std::vector<std::shared_ptr<ref<runtime::command>>> outputs; ///< The commands' `last_output`.
  };

  std::shared_ptr<version> make_version(std::vector<runtime::recorded_command> commands,
                                        const runtime::replay_options& options);
  std::shared_ptr<version> current() const;

  const context context_;
  runtime::device& device_;
  const bool fuses_;
  runtime::shared_scratch scratch_;

  mutable kiln::fork_safe_mutex mutex_;
  std::shared_ptr<version> version_;
  ref<runtime::command> last_; ///< Of the latest launch, unless its queue keeps launches in order.
  std::atomic<bool> was_updated_ = false;
};

} // namespace sycl::detail
