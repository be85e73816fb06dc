// Builds and converts the programs that an application made through OpenCL, and Kiln's own.
#include "api/bundle_contents.hpp"
#include "base/lifecycle/libraries.hpp"
#include "opencl/interop/access.hpp"
#include "opencl/interop/foreign_kernel.hpp"

#include <sycl/runtime/interop.hpp>

namespace sycl::detail {
namespace {

using kiln::opencl::check_build;
using kiln::opencl::driver_of;
using kiln::opencl::foreign_kernel;
using kiln::opencl::query;

cl_program_binary_type binary_type(cl_program program, cl_device_id id) {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  KILN_CL(clGetProgramBuildInfo, program, id, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, nullptr);
  return type;
}

class opencl_program final : public native_program {
public:
  explicit opencl_program(owned<cl_program> made) : program_(std::move(made)) {}

  static cl_program handle_of(const native_program& known) {
    return static_cast<const opencl_program&>(known).program_.get();
  }

  const void* identity() const override { return program_.get(); }
  list advance(const bundle_contents& bundle, bundle_state state) const override;

private:
  owned<cl_program> program_;
};

native_program::list opencl_program::advance(const bundle_contents& bundle,
                                             bundle_state state) const {
  if (state == bundle_state::input) {
    return bundle.programs;
  }
  std::vector<cl_device_id> ids;
  ids.reserve(bundle.devices.size());
  for (const device& member : bundle.devices) {
    ids.push_back(as_opencl(member).id());
  }
  const kiln::guest_call compiling;
  list result;
  std::vector<cl_program> objects;
  for (const auto& next : bundle.programs) {
    cl_program program = handle_of(*next);
    const cl_icd_dispatch& driver = driver_of(program);
    const cl_program_binary_type type = binary_type(program, ids.front());
    if (type == CL_PROGRAM_BINARY_TYPE_NONE) {
      const cl_int status =
          state == bundle_state::object
              ? driver.clCompileProgram(program, ids.size(), ids.data(), "", 0, nullptr, nullptr,
                                        nullptr, nullptr)
              : driver.clBuildProgram(program, ids.size(), ids.data(), "", nullptr, nullptr);
      check_build(status, program, ids.front(), "a program");
    } else if (type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE && state == bundle_state::executable) {
      objects.push_back(program);
      continue;
    }
    result.push_back(next);
  }
  if (!objects.empty()) {
    cl_context context = as_opencl(bundle.context).context();
    result.push_back(std::make_shared<opencl_program>(
        owned(KILN_CL_MAKE(clLinkProgram, context, ids.size(), ids.data(), "", objects.size(),
                           objects.data(), nullptr, nullptr))));
  }
  return result;
}

/// A SYCL kernel has code for each way that it is launched. This is the one for a closure of zeros
/// and a geometry that is not known.
std::shared_ptr<kiln::opencl::opencl_kernel> general_form(const bundle_contents& bundle,
                                                          kiln::program::kernel& compiled) {
  const opencl_device& first =
      as_opencl(state_of(bundle.context).device_for(bundle.devices.front()));
  std::vector<std::byte> closure(compiled.closure_room() + 1);
  return std::static_pointer_cast<kiln::opencl::opencl_kernel>(
      compiled.code_for(first.builder, {closure.data(), nullptr, bundle.constants}));
}

} // namespace

cl_kernel opencl::unwrap(const kernel& object) {
  const kernel_state& state = state_of(object);
  if (const auto* foreign = dynamic_cast<const foreign_kernel*>(state.kernel.get())) {
    return retained(foreign->native());
  }
  return retained(general_form(*state.bundle, *state.kernel)->kernel.get());
}

std::vector<cl_program> opencl::unwrap(const bundle_base& object) {
  const bundle_contents& bundle = state_of(object);
  as_opencl(bundle.context);
  std::vector<owned<cl_program>> programs;
  programs.reserve(bundle.programs.size() + bundle.kernels.size());
  for (const auto& made : bundle.programs) {
    programs.push_back(owned<cl_program>::share(opencl_program::handle_of(*made)));
  }
  for (const auto& compiled : bundle.kernels) {
    programs.push_back(general_form(bundle, *compiled)->program);
  }
  std::vector<cl_program> handles;
  handles.reserve(programs.size());
  for (const auto& program : programs) {
    handles.push_back(retained(program.get()));
  }
  return handles;
}

bundle_base opencl::wrap(cl_program native, const context& owner, bundle_state state) {
  check_context(owner, query<cl_context>(native, CL_PROGRAM_CONTEXT));
  const cl_program_binary_type type = binary_type(native, as_opencl(owner).id());
  if ((state == bundle_state::input && type != CL_PROGRAM_BINARY_TYPE_NONE) ||
      (state == bundle_state::object && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)) {
    fail(errc::invalid, "the OpenCL program is already past the state asked of its bundle");
  }
  const ref contents(new bundle_contents(owner, owner.get_devices()));
  contents->programs = {std::make_shared<opencl_program>(owned<cl_program>::share(native))};
  contents->programs = contents->programs.front()->advance(*contents, state);
  return internals::make<bundle_base>(contents);
}

kernel opencl::wrap(cl_kernel native, const context& owner) {
  const bundle_base bundle =
      wrap(query<cl_program>(native, CL_KERNEL_PROGRAM), owner, bundle_state::executable);
  return internals::make<kernel>(
      ref(new kernel_state(internals::state(bundle), std::make_shared<foreign_kernel>(native))));
}

} // namespace sycl::detail
