// Inline PTX in CUDA text. A few instructions run on every device, and the rest fail by name.
#pragma once

#include "outline/attribute_tokens.hpp"

namespace llvm {
class Module;
}

namespace kiln::rtc {

/// The host's processor has none of PTX's kinds of register, so this turns each into "r".
plugin::token_watcher watch_ptx_constraints(clang::Preprocessor& preprocessor);

/// `mov` packs and unpacks. Any other `op.a.b` becomes a call to the prelude's `__kiln_ptx_op_a_b`.
void lower_inline_ptx(llvm::Module& module);

} // namespace kiln::rtc
