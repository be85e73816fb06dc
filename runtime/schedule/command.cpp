// A command's errors, and the end of its life.
#include "schedule/command.hpp"

#include "base/assert.hpp"
#include "base/error.hpp"
#include "schedule/scheduler_lock.hpp"

namespace kiln::runtime {

void command::report(std::exception_ptr error) {
  if (event.sinks.empty()) {
    print_error("asynchronous error", error);
  } else {
    event.sinks.front()->add(std::move(error));
  }
}

void command::inherit_sinks(const command& before) {
  for (const auto& sink : before.event.sinks) {
    if (std::ranges::find(event.sinks, sink) == event.sinks.end() && !sink->is_spent()) {
      event.sinks.push_back(sink);
    }
  }
}

void command::reset() {
  KILN_ASSERT(blockers == 0 && successors.empty() && waiters == nullptr);
  KILN_ASSERT(sequence == 0 || state == stage::complete);
  // One that was submitted has released its action already, and so may end under the lock.
  if (sequence == 0) {
    release_action();
  }
  if (event.native) {
    scheduler_lock::run_unlocked([native = std::move(event.native)] {});
  }
  event.device = nullptr;
  event.sinks.clear();
  event.opening = nullptr;
  event.is_profiled = event.is_lost = is_awaited = false;
  entry = {};
  barrier = barrier_kind::none;
  owner = nullptr;
  dependencies.clear();
  state.store(stage::waiting, std::memory_order_relaxed);
  sequence = 0;
}

void command::destroy() noexcept {
  reset();
  delete this;
}

} // namespace kiln::runtime
