// Refuses code that is short as text or as IR, but would exhaust the JIT.
#pragma once

namespace llvm {
class Module;
}

namespace kiln::rtc {

/// Does not return if `module` is past a limit.
void enforce_code_limits(const llvm::Module& module);

} // namespace kiln::rtc
