// Keeps what is submitted to some queues, in place of running it.
#pragma once

#include "api/group_state.hpp"
#include "schedule/recorded_command.hpp"

#include <thread>

namespace sycl::detail {

/// Thread-safe, and always held by a std::shared_ptr. It ends when it is destroyed.
class recording : public std::enable_shared_from_this<recording> {
public:
  /// For `kiln::record`: it takes what this thread submits. Recordings for one graph share an `id`.
  recording(const queue& recorded, std::uint64_t graph_id);
  /// For sycl_ext_oneapi_graph: it takes what any thread submits, under that extension's rules.
  recording(const sycl::context& owner, const sycl::device& target, bool allows_buffers);
  ~recording() { end(); }

  static std::uint64_t make_id();

  /// All that a submission asks, unless some thread is recording.
  static bool is_any_open() { return open_count_.load(std::memory_order_relaxed) != 0; }
  /// The one that takes what this thread submits to the queue, or null.
  static std::shared_ptr<recording> open_on(const queue_state& queue);

  // Each of these throws errc::invalid for what a recording does not allow.
  /// A command for `queue` is to follow the event of a recorded one.
  static void admit_dependency(queue_state& queue, const runtime::command& earlier);
  static void admit_host_accessor(const runtime::shared_buffer& buffer);
  void begin(queue_state& queue);
  void end(const queue_state& queue);
  /// Takes the group's command.
  event record(group_state& group);
  /// Takes the commands of a graph that the group launches.
  event record(group_state& group, std::span<const runtime::recorded_command> launched);

  void end();
  std::vector<runtime::recorded_command> commands() const;
  bool is_empty() const;
  bool is_for_one_thread() const { return thread_ != std::thread::id(); }

  const std::uint64_t id;
  const sycl::context context;
  runtime::device& device;

private:
  void begin_locked(queue_state& queue);

  event keep(std::vector<runtime::recorded_command> added);
  void check_oneapi_rules(const runtime::recorded_command& added) const;
  bool uses(const runtime::shared_buffer& buffer) const;

  static inline constinit std::atomic<std::size_t> open_count_ = 0;

  const std::thread::id thread_;
  const bool allows_buffers_ = true;
  mutable std::mutex mutex_;
  std::vector<runtime::recorded_command> commands_;
};

} // namespace sycl::detail
