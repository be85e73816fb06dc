// sycl_ext_oneapi_cuda_tex_cache_read: a load from memory that the kernel does not write.
#pragma once

#include <sycl/detail/config.hpp>

namespace sycl::ext::oneapi::experimental::cuda {

/// An ordinary load: the JIT finds for itself which memory a kernel only reads.
template <typename T>
T ldg(const T* pointer) {
  return *pointer;
}

} // namespace sycl::ext::oneapi::experimental::cuda
