// Decides the tests for a huge number that a bound on its magnitude settles.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// An angle such as `(i & 255) * 0.1f` never needs the slow path of `sin`. Though never taken, its
/// call would divide the code into blocks, and make it spill what lives across them.
void settle_magnitude_tests(llvm::Function& function);

} // namespace kiln::jit::cpu
