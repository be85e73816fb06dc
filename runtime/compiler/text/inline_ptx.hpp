// Inline PTX in CUDA text. A few instructions run on every device, and the rest on NVIDIA's.
#pragma once

namespace llvm {
class Module;
}

namespace kiln::rtc {

/// `mov` packs and unpacks. Any other `op.a.b` becomes a call to the prelude's `__kiln_ptx_op_a_b`,
/// if it has one.
void lower_inline_ptx(llvm::Module& module);

} // namespace kiln::rtc
