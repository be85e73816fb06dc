// Keeps the kernel's arguments and `artifact.parameters` in step.
//
// Each function here that changes the arguments replaces the kernel's llvm::Function, but keeps
// its blocks and instructions.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// The argument that holds the value of `type` at `offset` in `source`, added if there is none.
llvm::Argument* parameter_for(compilation& work, program::parameter_source source,
                              std::size_t offset, llvm::Type* type);

/// The closure's address, or null if the kernel does not take it.
llvm::Argument* closure_argument(compilation& work);

/// Removes the arguments that nothing uses.
void drop_unused_parameters(compilation& work);

/// Makes a new kernel with the given arguments and the old one's body, and returns the old one,
/// which the caller erases once it has replaced the uses of its arguments.
llvm::Function* redeclare_kernel(compilation& work, llvm::ArrayRef<llvm::Type*> arguments);

} // namespace kiln::jit
