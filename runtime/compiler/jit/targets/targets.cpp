// Finds the target for each format of code.
#include "jit/targets/targets.hpp"

namespace kiln::jit {

const target_hooks& hooks_for(program::code_format format) {
  switch (format) {
  case program::code_format::cpu:
    return cpu_hooks;
  case program::code_format::spirv:
    return spirv_hooks;
  case program::code_format::ptx:
    return ptx_hooks;
  }
  llvm::report_fatal_error("no target writes this format of code");
}

} // namespace kiln::jit
