// sycl::atomic_fence.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/detail/config.hpp>
#include <sycl/work/memory_enums.hpp>

namespace sycl {

inline void atomic_fence(memory_order order, memory_scope scope) noexcept {
  if (__kiln_on_device()) {
    if (scope == memory_scope::work_item)
      return;
    // The work-items of a group on a CPU share one thread, so only the compiler must keep the
    // order.
    if (__kiln_device_is_cpu() && scope <= memory_scope::work_group) {
      __atomic_signal_fence(static_cast<int>(order));
      return;
    }
  }
  __atomic_thread_fence(static_cast<int>(order));
}

} // namespace sycl
