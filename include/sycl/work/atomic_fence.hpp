// sycl::atomic_fence.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/detail/config.hpp>
#include <sycl/work/memory_enums.hpp>

namespace sycl {
namespace detail {

/// An atomic operation reaches the whole device, unless its kernel has been through here.
inline void widen_to(memory_scope scope) noexcept {
  if (scope == memory_scope::system && __kiln_on_device())
    __kiln_device_reach_system();
}

} // namespace detail

inline void atomic_fence(memory_order order, memory_scope scope) noexcept {
  if (__kiln_on_device() && scope <= memory_scope::work_group) {
    if (scope == memory_scope::work_item || order == memory_order::relaxed)
      return;
    // The work-items of a group on a CPU share one thread, so only the compiler must keep the
    // order.
    if (__kiln_device_is_cpu())
      __atomic_signal_fence(static_cast<int>(order));
    else
      __kiln_device_group_fence();
    return;
  }
  detail::widen_to(scope);
  __atomic_thread_fence(static_cast<int>(order));
}

} // namespace sycl
