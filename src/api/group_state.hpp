// A command group: the command that a handler fills in, and what is gathered on the way.
#pragma once

#include "api/bundle_contents.hpp"
#include "launch/prepare.hpp"

namespace sycl::detail {

/// Recycled with the capacity of its vectors, so that a warm launch allocates nothing.
class group_state final : public runtime::command {
public:
  static ref<group_state> make(queue_state& owner);
  /// Makes, once, as many spare groups as a stream can have in flight. Fresh memory would otherwise
  /// cost each of a GPU's first launches a share of a page fault.
  static void lay_in_stock();

  /// Throws errc::invalid if the group has had an action.
  void claim_action();
  void set_action(runtime::payload work);
  /// Binds the accessors, and finds or compiles the code. It waits for the submission, because the
  /// group may go on adding requirements and constants after it has named its kernel.
  void prepare_kernel();
  /// Makes the action whole, and checks it.
  void finish_gathering();
  /// Adds a dependency on the command of an event, which may be null.
  void follow(runtime::command* earlier);
  /// Hands the command, which must be whole, to the scheduler.
  void submit();
  /// Lets go of what was gathered, once the command is submitted or will never be.
  void close();

  queue_state* queue = nullptr;
  runtime::launch_request request;
  constant_values constants;
  ref<bundle_contents> bundle;
  /// A kernel that is launched by its sycl::kernel, and what `set_arg` gave it.
  std::shared_ptr<kiln::program::kernel> indexed_kernel;
  std::vector<kiln::program::indexed_argument> arguments;
  /// A buffer that is declared inside the group lives until the group has been submitted.
  std::vector<ref<counted>> buffers;
  /// The accessors that a copy or fill uses, which must be required by the time of submission.
  std::array<const accessor_state*, 2> operands{};
  ref<counted> graph; ///< A `graph_state`, if launching that is the group's action.
  bool has_local_accessor = false;

private:
  group_state() = default;
  void release_action() override;
  void destroy() noexcept override;

  bool has_action_ = false;
  group_state* next_spare_ = nullptr;
};

inline group_state& group_of(const handler& open) {
  return static_cast<group_state&>(*internals::state(open).group);
}

} // namespace sycl::detail
