// Launches and updates a recorded graph.
#include "api/graph_state.hpp"

#include "base/settings.hpp"

namespace sycl::detail {
namespace {

using runtime::recorded_command;

void check_likeness(std::span<const recorded_command> old, std::span<const recorded_command> next) {
  constexpr const char* advice = "; an update may change only arguments, so record a new graph";
  for (std::size_t index = 0; index < std::min(old.size(), next.size()); ++index) {
    if (!old[index].is_like(next[index])) {
      fail(errc::invalid, "command ", index + 1, " of the graph is ", old[index].describe(),
           ", and that of its update is ", next[index].describe(), advice);
    }
  }
  if (old.size() != next.size()) {
    fail(errc::invalid, "the graph has ", old.size(), old.size() == 1 ? " command" : " commands",
         ", and its update has ", next.size(), advice);
  }
}

/// Guards every `recorded_command::last_output`.
constinit kiln::fork_safe_mutex output_mutex;

/// Submits commands to one queue, each after the one before.
class chain {
public:
  chain(queue_state& queue, std::span<const ref<runtime::command>> after)
      : queue_(queue), after_(after) {}

  template <typename Fill>
  void add(const Fill& fill) {
    ref<group_state> next = group_state::make(queue_);
    for (const ref<runtime::command>& before : std::exchange(after_, {})) {
      next->follow(before.get());
    }
    if (!queue_.commands->is_in_order) {
      next->follow(last.get());
    }
    if (last && queue_.is_profiled) {
      next->event.opening = last->event.opening ? last->event.opening : last;
    }
    fill(*next);
    next->submit();
    last = ref<runtime::command>(next.get());
  }

  ref<runtime::command> last;

private:
  queue_state& queue_;
  std::span<const ref<runtime::command>> after_;
};

} // namespace

graph_state::graph_state(const recording& source, bool fuses, std::optional<queue> home)
    : id(source.id), home(std::move(home)), context_(source.context), device_(source.device),
      fuses_(fuses && kiln::settings::get().fuse != "0"),
      version_(make_version(source.commands(), {.fuses = fuses_})) {}

std::shared_ptr<graph_state::version>
graph_state::make_version(std::vector<recorded_command> commands,
                          const runtime::replay_options& options) {
  device_.check_usable();
  const auto own_stream = home ? nullptr : device_.make_stream(false);
  runtime::replay_plan plan(
      commands, device_, home ? *state_of(*home).commands->stream : *own_stream, scratch_, options);
  auto made = std::make_shared<version>(version{std::move(commands), std::move(plan)});
  for (const recorded_command& next : made->commands) {
    if (next.last_output) {
      made->outputs.push_back(next.last_output);
    }
  }
  return made;
}

std::shared_ptr<graph_state::version> graph_state::current() const {
  const std::lock_guard lock(mutex_);
  return version_;
}

std::size_t graph_state::kernel_count() const { return current()->plan.kernel_count; }

void graph_state::update(const recording& source) {
  if (source.context != context_ || &source.device != &device_) {
    fail(errc::invalid, "a graph can be updated only from one of its own device and context");
  }
  std::vector<recorded_command> commands = source.commands();
  const std::shared_ptr<version> old = current();
  check_likeness(old->commands, commands);
  // The first update shows which values change. Later ones make do with the code that there is,
  // unless they bring other pointers or ranges.
  const bool is_first = !was_updated_;
  const bool changes_only_values =
      std::ranges::equal(old->commands, commands, &recorded_command::differs_only_in_values);
  std::shared_ptr<version> next =
      make_version(std::move(commands), {.fuses = fuses_,
                                         .may_compile_fused = is_first || !changes_only_values,
                                         .may_compile_folded = is_first});
  was_updated_ = true;
  const std::lock_guard lock(mutex_);
  version_.swap(next);
}

event graph_state::launch(group_state& group) {
  queue_state& queue = *group.queue;
  if (queue.context != context_ || &queue.device != &device_) {
    fail(errc::invalid, "a graph can be launched only on a queue of its own device and context");
  }
  if (const auto keeper = recording::is_any_open() ? recording::open_on(queue) : nullptr) {
    return keeper->record(group, current()->commands);
  }
  const std::lock_guard lock(mutex_);
  version_->plan.memory.check();
  if (last_ && !last_->is_complete()) {
    group.dependencies.push_back(last_);
  }
  std::unique_lock output_lock(output_mutex, std::defer_lock);
  if (!version_->outputs.empty()) {
    output_lock.lock();
  }
  for (const auto& last : version_->outputs) {
    if (*last && !(*last)->is_complete()) {
      group.dependencies.push_back(*last);
    }
  }
  chain commands(queue, group.dependencies);
  if (!group.action.requirements.empty()) {
    commands.add([&](group_state& gate) { gate.action.requirements = group.action.requirements; });
  }
  for (runtime::stretch& part : version_->plan.stretches) {
    std::erase_if(part.dependencies, [](const auto& before) { return before->is_complete(); });
    commands.add([&](group_state& next) {
      part.fill(next.action, device_);
      for (const ref<runtime::command>& before : part.dependencies) {
        next.follow(before.get());
      }
      next.barrier = part.barrier;
    });
    // A host task starts only when what it follows is complete, and so has been printed.
    if (part.has_output) {
      commands.add([](group_state& next) { next.action.payload = runtime::host_task{[] {}}; });
    }
  }
  for (const auto& last : version_->outputs) {
    *last = commands.last;
  }
  if (!home || !queue.commands->is_in_order) {
    last_ = commands.last;
  }
  return event_of(*commands.last);
}

} // namespace sycl::detail
