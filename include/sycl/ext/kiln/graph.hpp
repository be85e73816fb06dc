// Records commands once, and replays them as fused kernels.
#pragma once

#include <sycl/runtime/queue.hpp>

namespace sycl::detail {

/// Refers to a function of no arguments, without owning it.
struct borrowed_function {
  template <typename Function>
  static borrowed_function of(Function& function) {
    return {&function, [](void* self) { (*static_cast<Function*>(self))(); }};
  }

  void* self;
  void (*call)(void*);
};

} // namespace sycl::detail

namespace sycl::ext::kiln {

class graph_options {
public:
  /// Whether kernels that can be proved safe to fuse run as one. On by default.
  graph_options& fuse(bool is_on) {
    flags_ = is_on ? flags_ & ~keeps_apart : flags_ | keeps_apart;
    return *this;
  }

private:
  friend class graph;
  static constexpr std::uint64_t keeps_apart = 1;

  std::uint64_t flags_ = 0; ///< A new option is a bit that is zero by default.
};

/// Copies share one graph, which is safe to use from several threads. Misuse throws errc::invalid.
class KILN_API graph : public detail::handle<graph, detail::counted> {
public:
  /// Runs the commands as if they were submitted again now, after the graph's earlier launches.
  event launch() const;
  event launch(const std::vector<event>& before) const;
  event launch(event before) const { return launch(std::vector<event>{std::move(before)}); }

  /// Records the same commands with new arguments. Launches already made keep the old ones.
  template <typename Submit>
  void update(Submit&& submit) {
    auto call = [&] { submit(); };
    record_again(detail::borrowed_function::of(call));
  }

  /// The kernels that one launch runs, after fusion.
  std::size_t kernel_count() const;

private:
  friend detail::internals;
  graph(detail::internals, const queue& recorded, detail::borrowed_function submit,
        const graph_options& options);
  void record_again(detail::borrowed_function submit);
};

/// Calls `submit` once, and keeps what this thread submits to the queue in place of running it.
template <typename Submit>
graph record(const queue& recorded, Submit&& submit, const graph_options& options = {}) {
  auto call = [&] { submit(); };
  return detail::internals::make<graph>(recorded, detail::borrowed_function::of(call), options);
}

} // namespace sycl::ext::kiln

template <>
struct std::hash<sycl::ext::kiln::graph> : sycl::detail::handle_hash<sycl::ext::kiln::graph> {};
