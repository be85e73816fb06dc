// Frees private variables whose addresses are only chosen between, so that they fit in registers.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::jit {

/// `c ? a : b` and `std::max(a, b)` choose between the addresses of structures, which keeps them in
/// memory. This branches to an access of each variable instead. Returns whether it changed
/// anything; the choices are left as dead code.
bool separate_chosen_variables(llvm::Function& function);

} // namespace kiln::jit
