// The native types of the CUDA back end, and the library's functions that convert them.
#pragma once

#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/queue.hpp>

// CUDA's handles, as <cuda.h> declares them.
struct CUctx_st;
struct CUstream_st;

namespace sycl {
namespace detail::cuda {

/// Each `type` is CUDA's `CUdevice`, `CUcontext`, `CUstream` or `CUdeviceptr`.
template <typename SyclType>
struct native_of;
template <>
struct native_of<device> {
  using type = int;
};
template <>
struct native_of<context> {
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL
  using type = std::vector<CUctx_st*>;
#else
  using type = CUctx_st*;
#endif
};
template <>
struct native_of<queue> {
  using type = CUstream_st*;
};
template <typename T, int Dimensions, typename Allocator>
struct native_of<buffer<T, Dimensions, Allocator>> {
  using type = unsigned long long;
};

// Each throws errc::backend_mismatch for an object of another back end.
KILN_API int unwrap(const device& object);
KILN_API std::vector<CUctx_st*> unwrap(const context& object);
/// Throws errc::invalid unless the context has one device.
KILN_API CUctx_st* unwrap_sole(const context& object);
KILN_API CUstream_st* unwrap(const queue& object);

KILN_API device wrap(int native);
KILN_API queue wrap(CUstream_st* native, const context& owner, const async_handler& on_error);

// For the command of an `interop_handle`.
KILN_API CUstream_st* queue_of(counted* task);
KILN_API int device_of(counted* task);
KILN_API CUctx_st* context_of(counted* task);
KILN_API unsigned long long memory_of(counted* task, accessor_state* elements);

} // namespace detail::cuda

template <>
class backend_traits<backend::ext_oneapi_cuda> {
public:
  template <typename T>
  using input_type = typename detail::cuda::native_of<T>::type;
  template <typename T>
  using return_type = input_type<T>;
};

} // namespace sycl
