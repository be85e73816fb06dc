// Builds, converts and launches the programs and kernels that an application made through OpenCL.
#include "api/buffer_state.hpp"
#include "api/bundle_contents.hpp"
#include "api/opencl_access.hpp"
#include "core/launch_plan.hpp"
#include "core/usm_table.hpp"
#include "program/registry.hpp"

#include <sycl/runtime/interop.hpp>

#include <cstring>

namespace sycl {
namespace detail {
namespace {

using kiln::opencl::check_build;
using kiln::opencl::driver_of;
using kiln::opencl::query;

cl_program_binary_type binary_type(cl_program program, cl_device_id id) {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  KILN_CL(clGetProgramBuildInfo, program, id, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, nullptr);
  return type;
}

class native_launch final : public kiln::opencl::native_action {
public:
  struct argument {
    cl_uint index;
    std::size_t size;
    std::vector<std::byte> value; ///< Empty for local memory and for an address.
    std::optional<const void*> address;
  };

  static native_launch& of(handler& group) {
    core::command& command = command_of(group);
    if (!command.native) {
      command.native = ref<counted>(new native_launch);
    }
    return static_cast<native_launch&>(*command.native);
  }

  void enqueue(cl_command_queue queue, cl_event* event) override {
    // The application may launch one kernel from several threads.
    static constinit std::mutex mutex;
    const std::lock_guard lock(mutex);
    for (const argument& next : arguments) {
      if (next.address) {
        KILN_CL(clSetKernelArgSVMPointer, kernel.get(), next.index, *next.address);
      } else {
        KILN_CL(clSetKernelArg, kernel.get(), next.index, next.size,
                next.value.empty() ? nullptr : next.value.data());
      }
    }
    KILN_CL(clEnqueueNDRangeKernel, queue, kernel.get(), dimensions, offset.data(), global.data(),
            local[0] != 0 ? local.data() : nullptr, 0, nullptr, event);
  }

  owned<cl_kernel> kernel;
  std::vector<argument> arguments;
  cl_uint dimensions = 1;
  std::array<std::size_t, 3> global{};
  std::array<std::size_t, 3> local{};
  std::array<std::size_t, 3> offset{};
};

/// A SYCL kernel has code for each way that it is launched. This is the one for a closure of zeros
/// and a shape that is not known.
std::shared_ptr<kiln::opencl::opencl_kernel> general_form(const bundle_contents& bundle,
                                                          const kiln::abi::unit& unit) {
  std::vector<std::byte> closure(kiln::program::launch_closure_size(unit) + 1);
  return std::static_pointer_cast<kiln::opencl::opencl_kernel>(
      as_opencl(bundle.context).kernels().get({&unit, closure.data(), nullptr, bundle.constants}));
}

} // namespace

native_programs advance_programs(native_programs programs, const context& owner,
                                 bundle_state state) {
  if (programs.empty() || state == bundle_state::input) {
    return programs;
  }
  cl_device_id id = as_opencl(owner).id();
  native_programs result;
  std::vector<cl_program> objects;
  for (const auto& next : programs) {
    cl_program program = next.get();
    const cl_program_binary_type type = binary_type(program, id);
    if (type == CL_PROGRAM_BINARY_TYPE_NONE) {
      const cl_int status =
          state == bundle_state::object
              ? driver_of(id).clCompileProgram(program, 1, &id, "", 0, nullptr, nullptr, nullptr,
                                               nullptr)
              : driver_of(id).clBuildProgram(program, 1, &id, "", nullptr, nullptr);
      check_build(status, program, id, "a program");
    } else if (type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE && state == bundle_state::executable) {
      objects.push_back(program);
      continue;
    }
    result.push_back(next);
  }
  if (!objects.empty()) {
    cl_context context = as_opencl(owner).context();
    result.emplace_back(KILN_CL_MAKE(clLinkProgram, context, 1, &id, "", objects.size(),
                                     objects.data(), nullptr, nullptr));
  }
  return result;
}

cl_kernel opencl::unwrap(const kernel& object) {
  const kernel_state& state = state_of(object);
  return retained(state.native ? state.native.get()
                               : general_form(*state.bundle, *state.unit)->kernel.get());
}

std::vector<cl_program> opencl::unwrap(const bundle_base& object) {
  const bundle_contents& bundle = state_of(object);
  as_opencl(bundle.context);
  native_programs programs = bundle.programs;
  for (const kiln::abi::unit* unit : bundle.kernels) {
    programs.push_back(general_form(bundle, *unit)->program);
  }
  std::vector<cl_program> handles;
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
  const ref contents(new bundle_contents(owner));
  contents->programs = advance_programs({owned<cl_program>::share(native)}, owner, state);
  return internals::make<bundle_base>(contents);
}

kernel opencl::wrap(cl_kernel native, const context& owner) {
  const ref state(new kernel_state);
  const bundle_base bundle =
      wrap(query<cl_program>(native, CL_KERNEL_PROGRAM), owner, bundle_state::executable);
  state->bundle = internals::state(bundle);
  state->native = owned<cl_kernel>::share(native);
  return internals::make<kernel>(state);
}

} // namespace detail

void handler::set_argument(int index, argument kind, const void* value, std::size_t bytes) {
  if (index < 0) {
    detail::fail(errc::kernel_argument, "a kernel has no argument ", index);
  }
  detail::native_launch::argument added{static_cast<cl_uint>(index), bytes};
  if (kind == argument::accessor) {
    const auto& use = detail::requirement_for(detail::command_of(*this), value);
    added.address =
        use.storage->address(use.place) + static_cast<const detail::accessor_state*>(value)->offset;
  } else if (kind != argument::local) {
    const auto* first = static_cast<const std::byte*>(value);
    added.value.assign(first, first + bytes);
  }
  // Any other pointer is one of OpenCL's handles, which are passed by value.
  if (kind == argument::pointer) {
    const void* pointer = nullptr;
    std::memcpy(&pointer, value, sizeof pointer);
    if (kiln::core::usm_table::get().find(pointer)) {
      added.address = pointer;
    }
  }
  detail::native_launch::of(*this).arguments.push_back(std::move(added));
}

void handler::set_native_kernel(const kernel& object, int dimensions, const std::size_t* global,
                                const std::size_t* local, const std::size_t* offset) {
  const detail::kernel_state& state = detail::state_of(object);
  if (!state.native) {
    detail::fail(errc::invalid, "only a kernel that was made through OpenCL can be launched by its "
                                "sycl::kernel; launch any other by its function object");
  }
  if (&detail::state_of(state.bundle->context).backend != &state_.queue->backend) {
    detail::fail(errc::kernel_not_supported,
                 "the kernel belongs to another context than the queue");
  }
  if (local != nullptr) {
    kiln::core::check_groups({dimensions, global, local}, state_.queue->backend.info);
  }
  const bool is_empty = std::count(global, global + dimensions, 0) != 0;
  detail::set_action(*this, is_empty ? kiln::core::action::none : kiln::core::action::native);
  auto& launch = detail::native_launch::of(*this);
  launch.kernel = state.native;
  launch.dimensions = dimensions;
  std::reverse_copy(global, global + dimensions, launch.global.begin());
  if (local != nullptr) {
    std::reverse_copy(local, local + dimensions, launch.local.begin());
    std::reverse_copy(offset, offset + dimensions, launch.offset.begin());
  }
}

} // namespace sycl
