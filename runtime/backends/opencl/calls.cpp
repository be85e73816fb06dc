// Turns OpenCL's error codes into exceptions, and knows when a driver must be left alone.
#include "opencl/calls.hpp"

#include "base/error.hpp"
#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/fork.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>

namespace kiln::opencl {
namespace {

constexpr std::uint32_t no_driver = UINT32_MAX;
/// The fork generation in which the first driver was loaded.
constinit std::atomic<std::uint32_t> first_generation = no_driver;

struct known_error {
  cl_int code;
  const char* name;
  errc meaning;
};

known_error look_up(cl_int code) {
#define KILN_ERROR(name, meaning)                                                                  \
  known_error { name, #name, errc::meaning }
  static constexpr std::array errors{
      KILN_ERROR(CL_DEVICE_NOT_AVAILABLE, platform),
      KILN_ERROR(CL_COMPILER_NOT_AVAILABLE, build),
      KILN_ERROR(CL_MEM_OBJECT_ALLOCATION_FAILURE, memory_allocation),
      KILN_ERROR(CL_OUT_OF_RESOURCES, runtime),
      KILN_ERROR(CL_OUT_OF_HOST_MEMORY, memory_allocation),
      KILN_ERROR(CL_PROFILING_INFO_NOT_AVAILABLE, profiling),
      KILN_ERROR(CL_MEM_COPY_OVERLAP, invalid),
      KILN_ERROR(CL_BUILD_PROGRAM_FAILURE, build),
      KILN_ERROR(CL_COMPILE_PROGRAM_FAILURE, build),
      KILN_ERROR(CL_LINK_PROGRAM_FAILURE, build),
      KILN_ERROR(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, kernel),
      KILN_ERROR(CL_INVALID_VALUE, invalid),
      KILN_ERROR(CL_INVALID_PLATFORM, platform),
      KILN_ERROR(CL_INVALID_DEVICE, platform),
      KILN_ERROR(CL_INVALID_CONTEXT, invalid),
      KILN_ERROR(CL_INVALID_COMMAND_QUEUE, runtime),
      KILN_ERROR(CL_INVALID_MEM_OBJECT, invalid),
      KILN_ERROR(CL_INVALID_BINARY, build),
      KILN_ERROR(CL_INVALID_PROGRAM, build),
      KILN_ERROR(CL_INVALID_PROGRAM_EXECUTABLE, build),
      KILN_ERROR(CL_INVALID_KERNEL_NAME, build),
      KILN_ERROR(CL_INVALID_ARG_INDEX, kernel_argument),
      KILN_ERROR(CL_INVALID_ARG_VALUE, kernel_argument),
      KILN_ERROR(CL_INVALID_ARG_SIZE, kernel_argument),
      KILN_ERROR(CL_INVALID_KERNEL_ARGS, kernel_argument),
      KILN_ERROR(CL_INVALID_WORK_GROUP_SIZE, nd_range),
      KILN_ERROR(CL_INVALID_WORK_ITEM_SIZE, nd_range),
      KILN_ERROR(CL_INVALID_GLOBAL_WORK_SIZE, nd_range),
      KILN_ERROR(CL_INVALID_EVENT, event),
      KILN_ERROR(CL_INVALID_OPERATION, runtime),
      KILN_ERROR(CL_INVALID_BUFFER_SIZE, memory_allocation)};
#undef KILN_ERROR
  const auto* found = std::ranges::find(errors, code, &known_error::code);
  return found != errors.end() ? *found : known_error{code, "error", errc::runtime};
}

} // namespace

void fail_call(const char* function, cl_int code) {
  const known_error error = look_up(code);
  fail(error.meaning, "the OpenCL driver's ", function, " failed with ", error.name, " (", code,
       ")");
}

void note_driver_loaded() {
  std::uint32_t none = no_driver;
  first_generation.compare_exchange_strong(none, fork_generation());
}

bool may_release() { return !is_exiting() && first_generation == fork_generation(); }

void warn_unless_success(const char* action, cl_int code) noexcept {
  if (code != CL_SUCCESS) {
    std::fprintf(stderr, "kiln: OpenCL gave %s (%d) when %s\n", look_up(code).name, code, action);
  }
}

} // namespace kiln::opencl
