// What the targets that run on a processor, directly or through OpenCL, ask about it.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace kiln::jit {

/// Whether it can fuse a product and a sum. `name` is LLVM's, or empty for the one that runs the
/// JIT.
bool processor_has_fma(llvm::StringRef name = "");
bool processor_converts_half(llvm::StringRef name);
bool processor_has_avx512(llvm::StringRef name);

} // namespace kiln::jit
