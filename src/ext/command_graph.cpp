// The part of sycl_ext_oneapi_graph that records queues and replays them.
#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "api/graph_state.hpp"

namespace sycl {

using detail::executable_graph;
using detail::modifiable_graph;
using detail::recording;
using detail::state_of;

namespace ext::oneapi::experimental {

modifiable_graph::command_graph(const context& owner, const device& target,
                                const property_list& properties)
    : state_(std::make_shared<recording>(
          owner, target,
          properties.has_property<property::graph::assume_buffer_outlives_graph>())) {}

executable_graph modifiable_graph::finalize(const property_list& properties) const {
  detail::ref made(new detail::graph_state(*state_, true, std::nullopt));
  made->is_updatable = properties.has_property<property::graph::updatable>();
  return detail::internals::make<executable_graph>(detail::ref<detail::counted>(std::move(made)));
}

void modifiable_graph::begin_recording(const queue& recorded, const property_list&) {
  state_->begin(state_of(recorded));
}

void modifiable_graph::begin_recording(const std::vector<queue>& recorded,
                                       const property_list& properties) {
  for (const queue& next : recorded) {
    begin_recording(next, properties);
  }
}

void modifiable_graph::end_recording() { state_->end(); }
void modifiable_graph::end_recording(const queue& recorded) { state_->end(state_of(recorded)); }

void modifiable_graph::end_recording(const std::vector<queue>& recorded) {
  for (const queue& next : recorded) {
    end_recording(next);
  }
}

bool modifiable_graph::empty() const { return state_->is_empty(); }
std::size_t modifiable_graph::get_id() const noexcept { return state_->id; }

void executable_graph::update(const modifiable_graph& source) {
  auto& state = static_cast<detail::graph_state&>(state_of(*this));
  if (!state.is_updatable) {
    detail::fail(errc::invalid, "a graph can be updated only if it was finalized with "
                                "property::graph::updatable");
  }
  state.update(state_of(source));
}

} // namespace ext::oneapi::experimental

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using enum ext::oneapi::experimental::queue_state;
  return detail::recording::open_on(*state_) != nullptr ? recording : executing;
}

modifiable_graph queue::ext_oneapi_get_graph() const {
  std::shared_ptr<recording> keeper = recording::open_on(*state_);
  if (keeper == nullptr || keeper->is_for_one_thread()) {
    detail::fail(errc::invalid, "no command_graph is recording the queue");
  }
  return detail::internals::make<modifiable_graph>(std::move(keeper));
}

void handler::ext_oneapi_graph(const executable_graph& graph) {
  detail::group_of(*this).claim_action();
  detail::group_of(*this).graph = detail::internals::state(graph);
}

} // namespace sycl
