// sycl_ext_oneapi_local_memory: objects in local memory that a kernel declares for itself.
#pragma once

#include <sycl/numeric/multi_ptr.hpp>
#include <sycl/work/group.hpp>

#include <new>

namespace sycl {
namespace detail {

/// Each call in the kernel, once all is inlined, has an object of its own.
template <typename T>
T* local_object() {
  static_assert(std::is_trivially_destructible_v<T>,
                "an object in local memory must be trivially destructible");
  static_assert(alignof(T) <= ::kiln_abi::local_memory_alignment,
                "local memory is aligned to at most 128 bytes");
  return static_cast<T*>(__kiln_device_local_object(sizeof(T), alignof(T)));
}

} // namespace detail

namespace ext::oneapi {

template <typename T, typename Group>
local_ptr<T> group_local_memory_for_overwrite(Group whole) {
  static_assert(std::is_same_v<Group, group<Group::dimensions>>, "this needs a sycl::group");
  T* const object = detail::local_object<T>();
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (whole.leader()) {
      ::new (static_cast<void*>(object)) T;
    }
    group_barrier(whole);
  }
  return object;
}

template <typename T, typename Group, typename... Arguments>
local_ptr<T> group_local_memory(Group whole, Arguments&&... arguments) {
  static_assert(std::is_same_v<Group, group<Group::dimensions>>, "this needs a sycl::group");
  T* const object = detail::local_object<T>();
  if (whole.leader()) {
    if constexpr (sizeof...(Arguments) == 0 || std::is_constructible_v<T, Arguments...>) {
      ::new (static_cast<void*>(object)) T(static_cast<Arguments&&>(arguments)...);
    } else {
      ::new (static_cast<void*>(object)) T{static_cast<Arguments&&>(arguments)...};
    }
  }
  group_barrier(whole);
  return object;
}

} // namespace ext::oneapi
} // namespace sycl
