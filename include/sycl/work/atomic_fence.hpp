// sycl::atomic_fence.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/detail/config.hpp>
#include <sycl/work/memory_enums.hpp>

namespace sycl {

inline void atomic_fence(memory_order order, memory_scope scope) noexcept {
  if (__kiln_on_device()) {
    // The work-items of a group on a CPU share one thread, which sees its own accesses in order.
    const memory_scope ordered =
        __kiln_device_is_cpu() ? memory_scope::work_group : memory_scope::work_item;
    if (scope <= ordered)
      return;
  }
  __atomic_thread_fence(static_cast<int>(order));
}

} // namespace sycl
