// Turns a loop that clears a number's lowest bit until none is left into a count of its bits.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit {

/// Has each such loop count down from the number of bits, so that `indvars` can work out its
/// results. False if there is none.
bool count_cleared_bits(llvm::Function& kernel);

} // namespace kiln::jit
