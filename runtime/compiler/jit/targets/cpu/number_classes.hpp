// Turns tests of a floating-point number's class back into comparisons.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit::cpu {

/// LLVM makes one such test of `x > 0 && x < INFINITY`, and its code generator then examines each
/// class with integer instructions of its own.
void compare_for_classes(llvm::Function& kernel);

} // namespace kiln::jit::cpu
