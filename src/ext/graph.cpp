// kiln::graph.
#include <sycl/ext/kiln/graph.hpp>

#include "api/graph_state.hpp"

namespace sycl::ext::kiln {
namespace {

using detail::graph_state;
using detail::recording;

graph_state& state_of_graph(const graph& recorded) {
  const auto& state = detail::internals::state(recorded);
  if (!state) {
    detail::fail(errc::invalid, "the graph has been moved from");
  }
  return static_cast<graph_state&>(*state);
}

/// If `submit` throws, the recording ends as it is destroyed.
std::shared_ptr<recording> record_from(const queue& recorded, detail::borrowed_function submit,
                                       std::uint64_t id) {
  auto kept = std::make_shared<recording>(recorded, id);
  kept->begin(detail::state_of(recorded));
  submit.call(submit.self);
  kept->end();
  return kept;
}

} // namespace

graph::graph(detail::internals, const queue& recorded, detail::borrowed_function submit,
             const graph_options& options)
    : handle(detail::ref<detail::counted>(
          new graph_state(*record_from(recorded, submit, recording::make_id()),
                          (options.flags_ & graph_options::keeps_apart) == 0, recorded))) {}

void graph::record_again(detail::borrowed_function submit) {
  graph_state& state = state_of_graph(*this);
  state.update(*record_from(*state.home, submit, state.id));
}

event graph::launch() const { return launch(std::vector<event>()); }

event graph::launch(const std::vector<event>& before) const {
  graph_state& state = state_of_graph(*this);
  const auto group = detail::group_state::make(detail::state_of(*state.home));
  for (const event& earlier : before) {
    group->follow(detail::command_of(earlier));
  }
  return state.launch(*group);
}

std::size_t graph::kernel_count() const { return state_of_graph(*this).kernel_count(); }

} // namespace sycl::ext::kiln
