// Reaches the OpenCL back end behind a SYCL object.
#pragma once

#include "api/state.hpp"
#include "opencl/opencl_stream.hpp"

namespace sycl::detail {

using kiln::opencl::opencl_device;
using kiln::opencl::owned;

inline opencl_device& as_opencl(core::device& backend) {
  if (backend.info.backend != sycl::backend::opencl) {
    fail(errc::backend_mismatch, backend.info.name, " (", backend.info.platform_name,
         ") is not an OpenCL device");
  }
  return static_cast<opencl_device&>(backend);
}

inline opencl_device& as_opencl(const context& owner) { return as_opencl(state_of(owner).backend); }

/// Throws errc::invalid unless the context has `native` as its OpenCL context.
inline void check_context(const context& owner, cl_context native) {
  if (as_opencl(owner).context() != native) {
    fail(errc::invalid, "the OpenCL object belongs to another context");
  }
}

/// Adds a reference, which the caller of `get_native` releases.
template <typename Handle>
Handle retained(Handle object) {
  kiln::opencl::retain(object);
  return object;
}

} // namespace sycl::detail
