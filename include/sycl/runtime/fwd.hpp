// Declarations of the runtime's classes, with their default template arguments.
#pragma once

#include <sycl/runtime/access.hpp>

#include <type_traits>

namespace sycl {

// NOLINTBEGIN(bugprone-forward-declaration-namespace): the library has classes of these names too.
class context;
class device;
class event;
class handler;
class interop_handle;
class kernel;
class kernel_id;
class platform;
class property_list;
class queue;
// NOLINTEND(bugprone-forward-declaration-namespace)

enum class bundle_state { input, object, executable };
template <bundle_state State>
class kernel_bundle;

template <typename T>
class buffer_allocator;
template <typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer;

namespace detail {
template <typename T>
inline constexpr access_mode default_access_mode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;
}

template <typename DataT, int Dimensions = 1,
          access_mode AccessMode = detail::default_access_mode<DataT>,
          target AccessTarget = target::device,
          access::placeholder IsPlaceholder = access::placeholder::false_t>
class accessor;
template <typename DataT, int Dimensions = 1,
          access_mode AccessMode = detail::default_access_mode<DataT>>
class host_accessor;
template <typename DataT, int Dimensions = 1>
class local_accessor;

} // namespace sycl
