// Has a driver build SPIR-V, bitcode or PTX.
#include "opencl/program_loader.hpp"

#include "base/cache/disk_cache.hpp"
#include "base/error.hpp"
#include "base/lifecycle/libraries.hpp"
#include "device/processor.hpp"
#include "opencl/opencl_device.hpp"

#include <csignal>

namespace kiln::opencl {
namespace {

owned<cl_program> create_program(opencl_device& device, const program::artifact& compiled,
                                 bool is_spirv) {
  cl_context context = device.context();
  const std::size_t size = compiled.code.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(compiled.code.data());
  if (is_spirv) {
    return owned(KILN_CL_MAKE(clCreateProgramWithIL, context, bytes, size));
  }
  cl_device_id id = device.id();
  return owned(KILN_CL_MAKE(clCreateProgramWithBinary, context, 1, &id, &size, &bytes, nullptr));
}

/// Empty if the driver gives none.
std::string binary_of(cl_program program, cl_device_id device) {
  const auto devices = query_list<cl_device_id>(program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(program, CL_PROGRAM_BINARY_SIZES);
  if (devices != std::vector{device} || sizes.size() != 1 || sizes[0] == 0) {
    return {};
  }
  std::string binary(sizes[0], '\0');
  char* target = binary.data();
  read_info(program, CL_PROGRAM_BINARIES, sizeof target, &target, nullptr);
  return binary;
}

std::string options_for(program::code_format format, const runtime::device_info& device) {
  if (format != program::code_format::spirv) {
    // The JIT has optimised the bitcode. PoCL's code generator takes no notice of the option.
    return format == program::code_format::bitcode ? "-cl-opt-disable" : "";
  }
  const bool rounds_correctly =
      std::ranges::count(device.single_fp_config,
                         runtime::info::fp_config::correctly_rounded_divide_sqrt) != 0;
  // Intel's runtime otherwise reads SPIR-V as OpenCL 1.2, and finds no atomics on generic pointers.
  return concat(rounds_correctly ? "-cl-fp32-correctly-rounded-divide-sqrt " : "", "-cl-std=CL3.0");
}

bool ignores_children() {
  struct sigaction current{};
  return sigaction(SIGCHLD, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

} // namespace

void fail_build(cl_device_id device, std::string_view subject, std::string_view log) {
  fail(errc::build, "the driver of ", query_text(device, CL_DEVICE_NAME), " could not build ",
       subject, log,
       ignores_children() ? "\nThis process ignores SIGCHLD, so a driver cannot wait for its tools"
                          : "");
}

void check_build(cl_int status, cl_program program, cl_device_id device, std::string_view subject) {
  if (status == CL_SUCCESS) {
    return;
  }
  std::size_t size = 0;
  KILN_CL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size + 1, '\0');
  KILN_CL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
          nullptr);
  fail_build(device, subject, concat(" (error ", status, "):\n", log.c_str()));
}

std::string program_loader::identity() const {
  const runtime::device_info& info = device_.info;
  return concat(device_.platform.info.version, '\n', info.name, '\n', info.version, '\n',
                info.driver_version, '\n',
                // A driver's name for a processor covers many, and the vector code is for this one.
                target_.is_cpu ? runtime::this_processor().identity : "");
}

std::unique_ptr<program::executable> program_loader::load(program::artifact& compiled,
                                                          const std::string& name) {
  const fork_allowance for_linker;
  const guest_call compiling;
  const bool is_spirv = target_.format == program::code_format::spirv && !compiled.is_driver_binary;
  owned<cl_program> built = create_program(device_, compiled, is_spirv);
  cl_device_id id = device_.id();
  const std::string options = options_for(target_.format, device_.info);
  check_build(driver_of(id).clBuildProgram(built.get(), 1, &id, options.c_str(), nullptr, nullptr),
              built.get(), id, concat("kernel '", name, "'"));
  owned entry(KILN_CL_MAKE(clCreateKernel, built.get(), program::artifact::entry_name));

  // A binary spares the translation of SPIR-V, but no code generation: NVIDIA's is the PTX again,
  // and PoCL generates code both for the binary and for the first launch.
  if (is_spirv && cache::disk_cache::standard().max_bytes() != 0) {
    if (std::string binary = binary_of(built.get(), id); !binary.empty()) {
      compiled.code = std::move(binary);
      compiled.is_driver_binary = true;
    }
  }
  if (target_.is_cpu) {
    return std::make_unique<piece_kernel>(std::move(built), std::move(entry), device_.info);
  }
  return std::make_unique<item_kernel>(std::move(built), std::move(entry));
}

} // namespace kiln::opencl
