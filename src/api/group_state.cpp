// Makes and recycles command groups.
#include "api/group_state.hpp"

#include "api/buffer_state.hpp"
#include "api/recording.hpp"
#include "base/spin_lock.hpp"
#include "base/trace.hpp"

namespace sycl::detail {
namespace {

/// More than any stream may have in flight.
constexpr std::size_t most_spare_groups = 4096;

struct spare_list {
  kiln::spin_lock mutex;
  group_state* first = nullptr;
  std::size_t count = 0;
};

// Constant-initialised and trivially destroyed, so it is usable throughout start-up and exit.
constinit spare_list spares;

[[gnu::constructor]] void keep_spares_whole() {
  kiln::hold_across_fork(kiln::fork_rank::leaf, spares.mutex);
}

} // namespace

ref<group_state> group_state::make(queue_state& owner) {
  owner.device.check_usable();
  std::unique_lock lock(spares.mutex);
  group_state* spare = spares.first;
  if (spare != nullptr) {
    spares.first = spare->next_spare_;
    --spares.count;
  }
  lock.unlock();

  ref made(spare != nullptr ? spare : new group_state);
  made->queue = &owner;
  made->event.device = &owner.device;
  made->event.sinks.push_back(owner.commands->errors);
  return made;
}

void group_state::lay_in_stock() {
  static constinit std::atomic_flag is_stocked;
  if (is_stocked.test_and_set()) {
    return;
  }
  for (std::uint64_t count = 0; count < runtime::longest_backlog; ++count) {
    auto* spare = new group_state;
    spare->event.sinks.reserve(1);
    spare->destroy();
  }
}

void group_state::claim_action() {
  if (std::exchange(has_action_, true)) {
    fail(errc::invalid, "a command group can have only one action: a kernel, a host task or an "
                        "operation on memory");
  }
}

void group_state::set_action(runtime::payload work) {
  claim_action();
  action.payload = std::move(work);
}

// This and `submit` are on the path of every launch, and inline at link time.
[[gnu::always_inline]] void group_state::finish_gathering() {
  if (request.kernel != nullptr || indexed_kernel) {
    prepare_kernel();
  }
  for (const accessor_state* operand : operands) {
    if (operand != nullptr) {
      requirement_for(*this, operand);
    }
  }
}

void group_state::follow(runtime::command* earlier) {
  if (earlier == nullptr || earlier->event.device == nullptr) {
    return;
  }
  if (earlier->event.is_recorded) [[unlikely]] {
    recording::admit_dependency(*queue, *earlier);
  }
  dependencies.emplace_back(earlier);
  inherit_sinks(*earlier);
}

[[gnu::always_inline]] void group_state::submit() {
  owner = queue->commands;
  event.is_profiled = queue->is_profiled;
  entry.is_timed = event.is_profiled || kiln::is_tracing();
  runtime::scheduler::get().submit(*this);
}

// Another thread may be retiring the command, so this leaves alone the action and the closure.
void group_state::close() {
  request.kernel = nullptr;
  request.codelets.reset();
  request.local_bytes = 0;
  request.scratch.reset();
  request.results.clear();
  request.is_recorded = false;
  graph = nullptr;
  constants.clear();
  bundle = nullptr;
  indexed_kernel.reset();
  arguments.clear();
  operands = {};
  has_action_ = has_local_accessor = false;
  buffers.clear();
}

void group_state::release_action() {
  if (runtime::prepared_launch* launch = action.launch()) {
    request.closure = std::move(launch->closure);
  }
  action.clear();
}

void group_state::destroy() noexcept {
  reset();
  std::unique_lock lock(spares.mutex);
  if (spares.count == most_spare_groups) {
    lock.unlock();
    delete this;
    return;
  }
  next_spare_ = std::exchange(spares.first, this);
  ++spares.count;
}

} // namespace sycl::detail
