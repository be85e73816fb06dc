// Refuses code that is short as text or as IR, but would exhaust the JIT.
#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace kiln::rtc {

/// Does not return if `module` is past a limit. `kernels` names its functions that are kernels.
void enforce_code_limits(const llvm::Module& module, const std::vector<std::string>& kernels);

} // namespace kiln::rtc
