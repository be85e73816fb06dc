// Reaches the OpenCL back end behind a SYCL object.
#pragma once

#include "api/state.hpp"
#include "opencl/opencl_platform.hpp"
#include "opencl/opencl_stream.hpp"

namespace sycl::detail {

using kiln::opencl::opencl_device;
using kiln::opencl::owned;

inline opencl_device& as_opencl(runtime::device& worker) {
  if (worker.platform.info.backend != sycl::backend::opencl) {
    fail(errc::backend_mismatch, worker.info.name, " (", worker.platform.info.name,
         ") is not an OpenCL device");
  }
  worker.check_usable();
  return static_cast<opencl_device&>(worker);
}

inline opencl_device& as_opencl(const device& listed) { return as_opencl(state_of(listed).device); }

/// The first of its devices, which all have one OpenCL context.
inline opencl_device& as_opencl(const context& owner) {
  return as_opencl(*state_of(owner).devices.front());
}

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
