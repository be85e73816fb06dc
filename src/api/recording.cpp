// Knows which queues are being recorded, and keeps their commands.
#include "api/recording.hpp"

#include <list>

namespace sycl::detail {
namespace {

/// What a recorded submission returns.
struct recorded_event final : runtime::command {
  std::uint64_t id = 0;
  std::weak_ptr<recording> source;
};

struct open_queue {
  ref<queue_state> queue;
  std::thread::id thread; ///< Of no thread, if it is open for all.
  std::weak_ptr<recording> keeper;
  const recording* identity;

  bool takes_this_thread() const {
    return thread == std::thread::id() || thread == std::this_thread::get_id();
  }
};

/// The last reference to a queue or to a recording must not drop under the mutex.
struct registry {
  /// Never destroyed: a graph may be a static object.
  static registry& get() {
    static auto* const only = new registry;
    return *only;
  }
  registry() { kiln::hold_across_fork(kiln::fork_rank::leaf, mutex); }

  template <typename Test>
  std::list<open_queue> extract(Test is_wanted) {
    std::list<open_queue> taken;
    for (auto next = queues.begin(); next != queues.end();) {
      if (const auto current = next++; is_wanted(*current)) {
        taken.splice(taken.end(), queues, current);
      }
    }
    return taken;
  }

  std::mutex mutex;
  std::list<open_queue> queues;
};

} // namespace

recording::recording(const queue& recorded, std::uint64_t graph_id)
    : id(graph_id), context(state_of(recorded).context), device(state_of(recorded).device),
      thread_(std::this_thread::get_id()) {}

recording::recording(const sycl::context& owner, const sycl::device& target, bool allows_buffers)
    : id(make_id()), context(owner), device(state_of(owner).device_for(target)),
      allows_buffers_(allows_buffers) {}

std::uint64_t recording::make_id() {
  static constinit std::atomic<std::uint64_t> count = 0;
  return ++count;
}

std::shared_ptr<recording> recording::open_on(const queue_state& queue) {
  const std::lock_guard lock(registry::get().mutex);
  for (const open_queue& open : registry::get().queues) {
    if (open.queue.get() == &queue && open.takes_this_thread()) {
      return open.keeper.lock();
    }
  }
  return nullptr;
}

void recording::begin(queue_state& queue) {
  const std::lock_guard lock(registry::get().mutex);
  begin_locked(queue);
}

void recording::begin_locked(queue_state& queue) {
  if (queue.context != context || &queue.device != &device) {
    fail(errc::invalid, "a graph can record only queues of its own device and context");
  }
  for (const open_queue& open : registry::get().queues) {
    if (open.queue.get() == &queue && (open.takes_this_thread() || !is_for_one_thread())) {
      fail(errc::invalid, "the queue is already being recorded; to make one graph part of "
                          "another, record it first and launch it while the other is recording");
    }
  }
  registry::get().queues.push_back({ref(&queue), thread_, weak_from_this(), this});
  ++open_count_;
}

void recording::end() {
  std::list<open_queue> ended;
  const std::lock_guard lock(registry::get().mutex);
  ended = registry::get().extract([&](const open_queue& open) { return open.identity == this; });
  open_count_ -= ended.size();
}

void recording::end(const queue_state& queue) {
  if (const auto keeper = open_on(queue); keeper != nullptr && keeper.get() != this) {
    fail(errc::invalid, "the queue is being recorded by another graph");
  }
  std::list<open_queue> ended;
  const std::lock_guard lock(registry::get().mutex);
  ended = registry::get().extract(
      [&](const open_queue& open) { return open.identity == this && open.queue.get() == &queue; });
  open_count_ -= ended.size();
}

void recording::admit_dependency(queue_state& queue, const runtime::command& earlier) {
  const auto& recorded = static_cast<const recorded_event&>(earlier);
  const std::shared_ptr<recording> keeper = open_on(queue);
  if (keeper != nullptr && keeper->id == recorded.id) {
    return;
  }
  // Under sycl_ext_oneapi_graph, a queue that depends on a recording joins it.
  const std::shared_ptr<recording> source = recorded.source.lock();
  const std::lock_guard lock(registry::get().mutex);
  const std::list<open_queue>& queues = registry::get().queues;
  const bool joins = keeper == nullptr && source != nullptr && !source->is_for_one_thread() &&
                     std::ranges::count(queues, source.get(), &open_queue::identity);
  if (!joins) {
    fail(errc::invalid, "only a command of the same graph can depend on an event that was returned "
                        "while a graph was recording; use the event of the graph's launch");
  }
  if (std::ranges::none_of(queues, [&](const open_queue& open) { // Another thread may be first.
        return open.queue.get() == &queue && open.identity == source.get();
      })) {
    source->begin_locked(queue);
  }
}

void recording::admit_host_accessor(const runtime::shared_buffer& buffer) {
  std::vector<std::shared_ptr<recording>> open_here;
  {
    const std::lock_guard lock(registry::get().mutex);
    for (const open_queue& open : registry::get().queues) {
      if (open.takes_this_thread()) {
        open_here.push_back(open.keeper.lock());
      }
    }
  }
  for (const std::shared_ptr<recording>& keeper : open_here) {
    if (keeper != nullptr && (keeper->is_for_one_thread() || keeper->uses(buffer))) {
      fail(errc::invalid, "a host accessor cannot be taken while a graph is recording, since the "
                          "recorded commands do not run; use a host task");
    }
  }
}

bool recording::uses(const runtime::shared_buffer& buffer) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(commands_, [&](const runtime::recorded_command& kept) {
    return std::ranges::any_of(kept.action.requirements,
                               [&](const auto& use) { return use.buffer.get() == &buffer; });
  });
}

void recording::check_oneapi_rules(const runtime::recorded_command& added) const {
  if (!added.dependencies.empty()) {
    fail(errc::invalid, "a command that a command_graph records can depend only on events of the "
                        "same graph; give other events to the graph's launch");
  }
  if (!allows_buffers_ && !added.action.requirements.empty()) {
    fail(errc::invalid, "a command_graph can use buffers only if it was constructed with "
                        "property::graph::assume_buffer_outlives_graph");
  }
}

event recording::record(group_state& group) {
  group.request.is_recorded = true;
  group.finish_gathering();
  std::vector<runtime::recorded_command> added;
  added.emplace_back(group, group.request.kernel, *group.queue->commands);
  if (!is_for_one_thread()) {
    check_oneapi_rules(added.front());
  }
  return keep(std::move(added));
}

event recording::record(group_state& group, std::span<const runtime::recorded_command> launched) {
  record(group); // An empty command, with the dependencies.
  return keep({launched.begin(), launched.end()});
}

event recording::keep(std::vector<runtime::recorded_command> added) {
  const ref made(new recorded_event);
  made->id = id;
  made->source = weak_from_this();
  made->event.device = &device;
  made->event.is_recorded = true;
  made->state = runtime::stage::complete;
  const std::lock_guard lock(mutex_);
  std::ranges::move(added, std::back_inserter(commands_));
  return event_of(*made);
}

std::vector<runtime::recorded_command> recording::commands() const {
  const std::lock_guard lock(mutex_);
  return commands_;
}

bool recording::is_empty() const {
  const std::lock_guard lock(mutex_);
  return commands_.empty();
}

} // namespace sycl::detail
