// Finds the target for each device.
#include "jit/targets/targets.hpp"

namespace kiln::jit {

const target_hooks& hooks_for(const program::target& device) {
  switch (device.format) {
  case program::code_format::cpu:
    return cpu_hooks;
  case program::code_format::spirv:
    return device.is_cpu ? spirv_cpu_hooks : spirv_hooks;
  case program::code_format::bitcode:
    return bitcode_hooks;
  case program::code_format::ptx:
    return ptx_hooks;
  }
  llvm::report_fatal_error("no target writes this format of code");
}

} // namespace kiln::jit
