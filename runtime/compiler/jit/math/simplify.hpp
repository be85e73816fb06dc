// Removes the maths calls that constant arguments make unnecessary.
#pragma once

namespace llvm {
class Module;
}

namespace kiln::jit::math {

/// Evaluates calls whose arguments are all constant, and what follows from their results. Turns
/// small constant powers into products and square roots, within the 16 ulp that SYCL allows.
void simplify_calls(llvm::Module& module);

} // namespace kiln::jit::math
