// The back ends, and the traits that name their native types.
#pragma once

#define SYCL_BACKEND_OPENCL 1
#define SYCL_EXT_KILN_BACKEND_HOST 1

namespace sycl {

enum class backend { ext_kiln_host, opencl };

/// The host back end has no native objects, so only OpenCL's traits have members.
template <backend Backend>
class backend_traits {};

template <backend Backend, typename SyclType>
using backend_input_t = typename backend_traits<Backend>::template input_type<SyclType>;
template <backend Backend, typename SyclType>
using backend_return_t = typename backend_traits<Backend>::template return_type<SyclType>;

} // namespace sycl
