// The part of sycl_ext_oneapi_graph that records queues and replays them.
#pragma once

#include <sycl/runtime/queue.hpp>

namespace sycl {
namespace detail {
class recording;
}

namespace ext::oneapi::experimental {

namespace property::graph {
struct no_cycle_check : detail::property<detail::property_key::graph_no_cycle_check> {};
struct assume_buffer_outlives_graph
    : detail::property<detail::property_key::graph_assume_buffer_outlives_graph> {};
struct updatable : detail::property<detail::property_key::graph_updatable> {};
struct enable_profiling : detail::property<detail::property_key::graph_enable_profiling> {};
} // namespace property::graph

/// Its kernels are fused, as those of `kiln::record` are.
template <>
class KILN_API command_graph<graph_state::executable>
    : public detail::handle<command_graph<graph_state::executable>, detail::counted> {
public:
  command_graph() = delete;

  /// Takes the arguments of a graph that has the same commands.
  void update(const command_graph<graph_state::modifiable>& source);
  /// A graph owns no allocations.
  std::size_t get_required_mem_size() const noexcept { return 0; }

private:
  friend detail::internals;
  command_graph(detail::internals, detail::ref<detail::counted> state) : handle(std::move(state)) {}
};

/// When its last copy is destroyed, its queues stop recording.
template <>
class KILN_API command_graph<graph_state::modifiable> {
public:
  command_graph(const context& owner, const device& target, const property_list& properties = {});
  command_graph(const queue& like, const property_list& properties = {})
      : command_graph(like.get_context(), like.get_device(), properties) {}
  command_graph(const device& target, const property_list& properties = {})
      : command_graph(queue(target), properties) {}

  command_graph<graph_state::executable> finalize(const property_list& properties = {}) const;

  void begin_recording(const queue& recorded, const property_list& properties = {});
  void begin_recording(const std::vector<queue>& recorded, const property_list& properties = {});
  void end_recording();
  void end_recording(const queue& recorded);
  void end_recording(const std::vector<queue>& recorded);

  bool empty() const;
  std::size_t get_id() const noexcept;

  friend bool operator==(const command_graph& a, const command_graph& b) noexcept {
    return a.state_ == b.state_;
  }
  friend bool operator!=(const command_graph& a, const command_graph& b) noexcept {
    return !(a == b);
  }

private:
  friend detail::internals;
  command_graph(detail::internals, std::shared_ptr<detail::recording> state)
      : state_(std::move(state)) {}

  std::shared_ptr<detail::recording> state_;
};

command_graph(const context&, const device&, const property_list& = {}) -> command_graph<>;
command_graph(const queue&, const property_list& = {}) -> command_graph<>;
command_graph(const device&, const property_list& = {}) -> command_graph<>;

} // namespace ext::oneapi::experimental
} // namespace sycl

template <>
struct std::hash<sycl::detail::executable_graph>
    : sycl::detail::handle_hash<sycl::detail::executable_graph> {};
template <>
struct std::hash<sycl::detail::modifiable_graph> {
  std::size_t operator()(const sycl::detail::modifiable_graph& graph) const noexcept {
    return graph.get_id();
  }
};
