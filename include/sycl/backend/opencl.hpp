// The functions that only the OpenCL back end has, and OpenCL's own header where there is one.
#pragma once

#include <sycl/sycl.hpp>

#if __has_include(<CL/cl.h>)
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#endif

namespace sycl::opencl {

KILN_API bool has_extension(const platform& owner, const std::string& extension);
KILN_API bool has_extension(const device& target, const std::string& extension);

KILN_API std::uint32_t get_reference_count(_cl_device_id* object);
KILN_API std::uint32_t get_reference_count(_cl_context* object);
KILN_API std::uint32_t get_reference_count(_cl_command_queue* object);
KILN_API std::uint32_t get_reference_count(_cl_event* object);
KILN_API std::uint32_t get_reference_count(_cl_mem* object);
KILN_API std::uint32_t get_reference_count(_cl_program* object);
KILN_API std::uint32_t get_reference_count(_cl_kernel* object);

template <bundle_state State>
kernel_bundle<State> create_bundle(const context& owner, const std::vector<device>& devices,
                                   const std::vector<_cl_program*>& programs) {
  std::vector parts{get_kernel_bundle<State>(owner, devices, std::vector<kernel_id>())};
  for (_cl_program* program : programs) {
    parts.push_back(make_kernel_bundle<backend::opencl, State>(program, owner));
  }
  return join(parts);
}

KILN_API kernel_bundle<bundle_state::executable>
create_bundle(const context& owner, const std::vector<device>& devices,
              const std::vector<_cl_kernel*>& kernels);

} // namespace sycl::opencl
