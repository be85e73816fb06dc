// The back ends, and the traits that name their native types.
#pragma once

#include <sycl/detail/features.hpp>

#include <iosfwd>

namespace sycl {

/// Programs name DPC++'s back ends without a feature test. Of those, only CUDA has devices.
enum class backend {
  ext_kiln_host,
  opencl,
  ext_oneapi_cuda,
  ext_oneapi_hip,
  ext_oneapi_level_zero,
  ext_oneapi_native_cpu
};

template <typename Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, backend value) {
  constexpr const char* names[] = {"ext_kiln_host",         "opencl",
                                   "ext_oneapi_cuda",       "ext_oneapi_hip",
                                   "ext_oneapi_level_zero", "ext_oneapi_native_cpu"};
  return out << names[static_cast<int>(value)];
}

/// The host back end has no native objects, so only OpenCL's and CUDA's traits have members.
template <backend Backend>
class backend_traits {};

template <backend Backend, typename SyclType>
using backend_input_t = typename backend_traits<Backend>::template input_type<SyclType>;
template <backend Backend, typename SyclType>
using backend_return_t = typename backend_traits<Backend>::template return_type<SyclType>;

} // namespace sycl
