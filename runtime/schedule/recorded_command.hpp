// A command that a graph has kept in place of running it.
#pragma once

#include "program/kernel.hpp"
#include "schedule/queue.hpp"

#include <map>

namespace kiln::runtime {

/// The program's memory that some commands use, which the program may free while a graph lives.
class watched_memory {
public:
  void add(const action& user);
  void add(const watched_memory& more);

  /// Throws errc::invalid if any of it has been freed. Quick unless the program has freed something
  /// since the last call.
  void check();

private:
  void add(const void* address);

  std::map<std::uint64_t, const void*> allocations_; ///< By `usm_block::serial`.
  std::map<const shared_buffer*, ref<shared_buffer>> buffers_;
  std::optional<std::uint64_t> checked_removals_;
};

struct recorded_command {
  /// Takes the action of a command that has not been submitted, and was meant for `owner`.
  recorded_command(command& taken, const program::kernel* launched, queue& owner);

  /// Such as "kernel 'drift'" or "a copy".
  std::string describe() const;
  /// Whether the two differ only in their arguments.
  bool is_like(const recorded_command& other) const;
  /// Whether a command that `is_like` this one also has its code, its range and its pointers.
  bool differs_only_in_values(const recorded_command& other) const;

  runtime::action action;
  std::shared_ptr<const program::kernel> kernel; ///< Also if its range is empty.
  std::vector<ref<command>> dependencies;        ///< On commands outside the graph.
  barrier_kind barrier{};
  std::size_t scratch_bytes = 0; ///< At least what its reductions need.
  watched_memory memory;
  /// Null unless it prints. Its copies in several graphs write to one log, so they take turns: this
  /// is the end of the latest launch of any of those graphs.
  std::shared_ptr<ref<command>> last_output;
};

/// The offsets in a launch's closure of the pointers that its code may read.
std::vector<std::size_t> pointer_offsets(const prepared_launch& launch);

} // namespace kiln::runtime
