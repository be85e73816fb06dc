// The functions of sycl/backend/opencl.hpp.
#include "opencl/interop/access.hpp"

#include <sycl/backend/opencl.hpp>

namespace sycl::opencl {

using kiln::opencl::query;

bool has_extension(const platform& owner, const std::string& extension) {
  detail::as_opencl(owner.get_devices().front());
  return owner.has_extension(extension);
}

bool has_extension(const device& target, const std::string& extension) {
  detail::as_opencl(target);
  return target.has_extension(extension);
}

#define KILN_REFERENCE_COUNT(Object, KIND)                                                         \
  std::uint32_t get_reference_count(Object* object) {                                              \
    return query<std::uint32_t>(object, CL_##KIND##_REFERENCE_COUNT);                              \
  }
KILN_REFERENCE_COUNT(_cl_device_id, DEVICE)
KILN_REFERENCE_COUNT(_cl_context, CONTEXT)
KILN_REFERENCE_COUNT(_cl_command_queue, QUEUE)
KILN_REFERENCE_COUNT(_cl_event, EVENT)
KILN_REFERENCE_COUNT(_cl_mem, MEM)
KILN_REFERENCE_COUNT(_cl_program, PROGRAM)
KILN_REFERENCE_COUNT(_cl_kernel, KERNEL)

kernel_bundle<bundle_state::executable> create_bundle(const context& owner,
                                                      const std::vector<device>& devices,
                                                      const std::vector<cl_kernel>& kernels) {
  std::vector<cl_program> programs;
  for (cl_kernel native : kernels) {
    auto* program = query<cl_program>(native, CL_KERNEL_PROGRAM);
    if (std::ranges::count(programs, program) == 0) {
      programs.push_back(program);
    }
  }
  return create_bundle<bundle_state::executable>(owner, devices, programs);
}

} // namespace sycl::opencl
