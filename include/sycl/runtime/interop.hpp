// Moves objects between SYCL and OpenCL or CUDA, outside and inside host tasks.
//
// For OpenCL, `get_native` retains what it returns, for the caller to release; `interop_handle`
// does not.
#pragma once

#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/cuda_interop.hpp>
#include <sycl/runtime/kernel_bundle.hpp>
#include <sycl/runtime/queue.hpp>

// OpenCL's handles, as <CL/cl.h> declares them.
struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;
struct _cl_command_queue;
struct _cl_event;
struct _cl_mem;
struct _cl_program;
struct _cl_kernel;
using cl_bool = std::uint32_t;

namespace sycl {
namespace detail::opencl {

template <typename Input, typename Return = Input>
struct native_types {
  using input = Input;
  using result = Return;
};

template <typename SyclType>
struct native_of;
template <>
struct native_of<platform> : native_types<_cl_platform_id*> {};
template <>
struct native_of<device> : native_types<_cl_device_id*> {};
template <>
struct native_of<context> : native_types<_cl_context*> {};
template <>
struct native_of<queue> : native_types<_cl_command_queue*> {};
template <>
struct native_of<event> : native_types<std::vector<_cl_event*>> {};
template <>
struct native_of<kernel> : native_types<_cl_kernel*> {};
template <bundle_state State>
struct native_of<kernel_bundle<State>> : native_types<_cl_program*, std::vector<_cl_program*>> {};
template <typename T, int Dimensions, typename Allocator>
struct native_of<buffer<T, Dimensions, Allocator>> : native_types<_cl_mem*, std::vector<_cl_mem*>> {
};

// Each throws errc::backend_mismatch for an object of another back end.
KILN_API _cl_platform_id* unwrap(const platform& object);
KILN_API _cl_device_id* unwrap(const device& object);
KILN_API _cl_context* unwrap(const context& object);
KILN_API _cl_command_queue* unwrap(const queue& object);
KILN_API std::vector<_cl_event*> unwrap(const event& object);
KILN_API _cl_kernel* unwrap(const kernel& object);
KILN_API std::vector<_cl_program*> unwrap(const bundle_base& object);
KILN_API std::vector<_cl_mem*> unwrap(const buffer_base& object);

KILN_API platform wrap(_cl_platform_id* native);
KILN_API device wrap(_cl_device_id* native);
KILN_API context wrap(_cl_context* native, const async_handler& on_error);
KILN_API queue wrap(_cl_command_queue* native, const context& owner, const async_handler& on_error);
KILN_API event wrap(const std::vector<_cl_event*>& native, const context& owner);
KILN_API kernel wrap(_cl_kernel* native, const context& owner);
KILN_API bundle_base wrap(_cl_program* native, const context& owner, bundle_state state);

KILN_API std::size_t byte_size(_cl_mem* native);
/// Fills `target` from `native` once `available` is complete, and writes it back in the end.
KILN_API void mirror(buffer_base& target, _cl_mem* native, const context& owner, event available);

} // namespace detail::opencl

template <>
class backend_traits<backend::opencl> {
public:
  template <typename T>
  using input_type = typename detail::opencl::native_of<T>::input;
  template <typename T>
  using return_type = typename detail::opencl::native_of<T>::result;
};

template <backend Backend, typename T>
backend_return_t<Backend, T> get_native(const T& object) {
  if constexpr (Backend == backend::ext_oneapi_cuda) {
    if constexpr (std::is_same_v<backend_return_t<Backend, T>, CUctx_st*>) {
      return detail::cuda::unwrap_sole(object);
    } else {
      return detail::cuda::unwrap(object);
    }
  } else {
    return detail::opencl::unwrap(object);
  }
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform>& native) {
  return detail::opencl::wrap(native);
}
template <backend Backend>
device make_device(const backend_input_t<Backend, device>& native) {
  if constexpr (Backend == backend::ext_oneapi_cuda) {
    return detail::cuda::wrap(native);
  } else {
    return detail::opencl::wrap(native);
  }
}
template <backend Backend>
context make_context(const backend_input_t<Backend, context>& native,
                     const async_handler& on_error = {}) {
  return detail::opencl::wrap(native, on_error);
}
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue>& native, const context& owner,
                 const async_handler& on_error = {}) {
  if constexpr (Backend == backend::ext_oneapi_cuda) {
    return detail::cuda::wrap(native, owner, on_error);
  } else {
    return detail::opencl::wrap(native, owner, on_error);
  }
}
template <backend Backend>
event make_event(const backend_input_t<Backend, event>& native, const context& owner) {
  return detail::opencl::wrap(native, owner);
}
template <backend Backend>
kernel make_kernel(const backend_input_t<Backend, kernel>& native, const context& owner) {
  return detail::opencl::wrap(native, owner);
}
template <backend Backend, bundle_state State>
kernel_bundle<State>
make_kernel_bundle(const backend_input_t<Backend, kernel_bundle<State>>& native,
                   const context& owner) {
  return detail::bundle_in<State>(detail::opencl::wrap(native, owner, State));
}
template <backend Backend, typename T, int Dimensions = 1,
          typename Allocator = buffer_allocator<std::remove_const_t<T>>>
buffer<T, Dimensions, Allocator>
make_buffer(const backend_input_t<Backend, buffer<T, Dimensions, Allocator>>& native,
            const context& owner, event available = {}) {
  static_assert(Dimensions == 1, "an OpenCL buffer has one dimension");
  buffer<T, 1, Allocator> result(range<1>(detail::opencl::byte_size(native) / sizeof(T)));
  detail::opencl::mirror(result, native, owner, std::move(available));
  return result;
}

class KILN_API interop_handle {
public:
  interop_handle() = delete;

  backend get_backend() const noexcept;

  template <backend Backend, KILN_ACCESSOR_PARAMETERS(A)>
  backend_return_t<Backend, buffer<AT, detail::array_dimensions<AD>>>
  get_native_mem(const KILN_ACCESSOR(A) & elements) const {
    detail::accessor_state* state = detail::internals::state(elements).shared();
    if constexpr (Backend == backend::ext_oneapi_cuda) {
      return detail::cuda::memory_of(command_, state);
    } else {
      return {opencl_memory(state)};
    }
  }
  template <backend Backend>
  backend_return_t<Backend, queue> get_native_queue() const {
    if constexpr (Backend == backend::ext_oneapi_cuda) {
      return detail::cuda::queue_of(command_);
    } else {
      return opencl_queue();
    }
  }
  template <backend Backend>
  backend_return_t<Backend, device> get_native_device() const {
    if constexpr (Backend == backend::ext_oneapi_cuda) {
      return detail::cuda::device_of(command_);
    } else {
      return opencl_device();
    }
  }
  template <backend Backend>
  backend_return_t<Backend, context> get_native_context() const {
    if constexpr (Backend == backend::ext_oneapi_cuda) {
      return {detail::cuda::context_of(command_)};
    } else {
      return opencl_context();
    }
  }

private:
  friend detail::internals;
  interop_handle(detail::internals, detail::counted* command) : command_(command) {}

  _cl_mem* opencl_memory(detail::accessor_state* elements) const;
  _cl_command_queue* opencl_queue() const;
  _cl_device_id* opencl_device() const;
  _cl_context* opencl_context() const;

  detail::counted* command_;
};

} // namespace sycl
