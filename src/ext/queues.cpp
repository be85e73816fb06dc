// What the extensions of Khronos and DPC++ add to queues: barriers, progress and their context.
#include "api/group_state.hpp"

namespace sycl {

using kiln::runtime::barrier_kind;
using kiln::runtime::scheduler;

void handler::ext_oneapi_barrier() {
  detail::group_of(*this).claim_action();
  detail::group_of(*this).barrier = barrier_kind::after_all;
}

void handler::ext_oneapi_barrier(const std::vector<event>& before) {
  detail::group_of(*this).claim_action();
  detail::group_of(*this).barrier = barrier_kind::after_dependencies;
  depends_on(before);
}

void queue::khr_flush() const { scheduler::get().flush(*state_->commands); }
bool queue::khr_empty() const { return scheduler::get().poll(*state_->commands); }

context platform::khr_get_default_context() const {
  const std::vector<device> members = get_devices();
  if (members.size() != 1) {
    detail::fail(
        errc::feature_not_supported,
        "each device of this platform has a default context of its own; ask a queue for it");
  }
  return detail::internals::make<context>(detail::state_of(members.front()).default_context);
}

context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

} // namespace sycl
