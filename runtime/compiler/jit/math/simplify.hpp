// Removes the maths calls that constant arguments make unnecessary.
#pragma once

namespace llvm {
class Function;
}

namespace kiln::jit::math {

/// Turns small constant powers into products and square roots, within the 16 ulp that SYCL allows.
void reduce_powers(llvm::Function& kernel);

} // namespace kiln::jit::math
