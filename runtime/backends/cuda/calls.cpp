// Loads CUDA's driver, and turns its error codes into exceptions.
#include "cuda/calls.hpp"

#include "base/error.hpp"
#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/fork.hpp"
#include "base/lifecycle/libraries.hpp"

#include <cstdio>
#include <dlfcn.h>

namespace kiln::cuda {
namespace {

/// CUDA 11.8, of driver 520, is the first to take the PTX 7.8 that the JIT writes.
constexpr int oldest_version = 11080;

constinit std::uint32_t loaded_generation = 0;

template <typename Function>
void find(void* library, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr) {
    fail(errc::platform, "it has no function ", name, "; upgrade NVIDIA's driver");
  }
}

std::string name_of(status code) {
  const char* name = nullptr;
  driver.cuGetErrorName(code, &name);
  return concat(name != nullptr ? name : "error", " (", static_cast<int>(code), ")");
}

errc meaning_of(status code) {
  switch (code) {
  case status::out_of_memory:
    return errc::memory_allocation;
  case status::invalid_image:
  case status::invalid_ptx:
  case status::unsupported_ptx_version:
    return errc::build;
  case status::launch_out_of_resources:
    return errc::nd_range;
  case status::illegal_address:
  case status::launch_timeout:
  case status::assertion_failed:
    return errc::kernel;
  default:
    return code >= status::hardware_stack_error && code <= status::launch_failed ? errc::kernel
                                                                                 : errc::runtime;
  }
}

} // namespace

constinit function_table driver{};

void load_driver() {
  const guest_call starting_threads;
  // If the driver loaded its compiler itself, that would end before the program's statics do.
  open_library("libnvidia-ptxjitcompiler.so.1");
  void* library = open_library(library_name);
  if (library == nullptr) {
    fail(errc::platform, dlerror());
  }
  int version = 0;
  find(library, "cuDriverGetVersion", driver.cuDriverGetVersion);
  driver.cuDriverGetVersion(&version);
  if (version < oldest_version) {
    fail(errc::platform, "it is of CUDA ", version / 1000, '.', version % 1000 / 10,
         ", and Kiln needs 11.8 or later; upgrade NVIDIA's driver");
  }
#define KILN_CUDA_FUNCTION(name, suffix, ...) find(library, #name #suffix, driver.name);
#include "cuda/driver_api.def"
#undef KILN_CUDA_FUNCTION
  loaded_generation = fork_generation();
  const status started = driver.cuInit(0);
  if (started == status::no_device) {
    fail(errc::platform, "it found no hardware");
  }
  check("cuInit", started);
}

void fail_call(std::string_view action, status code) {
  const errc meaning = meaning_of(code);
  fail(meaning, "the CUDA driver's ", action, " failed with ", name_of(code),
       meaning == errc::kernel ? ". A kernel has faulted, after which the driver fails every call; "
                                 "KILN_CHECK=bounds may find the access"
                               : "");
}

context_scope::context_scope(context_handle wanted) {
  context_handle current = nullptr;
  KILN_CU(cuCtxGetCurrent, &current);
  if (current != wanted) {
    KILN_CU(cuCtxSetCurrent, wanted);
    displaced_ = current;
  }
}

context_scope::~context_scope() {
  if (displaced_ != nullptr) {
    driver.cuCtxSetCurrent(displaced_);
  }
}

void releaser::operator()(void* object) const noexcept {
  if (release == nullptr || is_exiting() || loaded_generation != fork_generation()) {
    return;
  }
  try {
    const context_scope scope(context);
    const status code = release(object, bytes);
    // A kernel's fault has been reported once already.
    if (meaning_of(code) != errc::kernel) {
      check("release of an object", code);
    }
  } catch (...) {
    print_error("an object of CUDA's is lost", std::current_exception());
  }
}

// Unlike its singular form, this call takes an unknown address for no error.
memory_type memory_type_of(const void* address) {
  pointer_attribute asked = pointer_attribute::memory_type;
  memory_type type = memory_type::unknown;
  void* answer = &type;
  KILN_CU(cuPointerGetAttributes, 1, &asked, &answer, address);
  return type;
}

owned<stream_handle> make_native_stream(context_handle context) {
  stream_handle made = nullptr;
  KILN_CU(cuStreamCreate, &made, stream_non_blocking);
  return own<&function_table::cuStreamDestroy>(context, made);
}

owned<event_handle> make_event(context_handle context, bool is_timed) {
  event_handle made = nullptr;
  KILN_CU(cuEventCreate, &made, is_timed ? 0 : event_without_timing);
  return own<&function_table::cuEventDestroy>(context, made);
}

} // namespace kiln::cuda
