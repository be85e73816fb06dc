// Runs LLVM's own passes on a compilation.
//
// Pipelines are in the syntax of `opt -passes=`. Write `instcombine<no-verify-fixpoint>`: under its
// plain name the pass aborts when one round is not enough. Passes use `work.machine` if it is set,
// and know no library function, so they never invent a call to one.
#pragma once

#include "jit/stage.hpp"

namespace llvm {
class AAResults;
}

namespace kiln::jit {

/// Runs a module pipeline.
llvm::Error run_passes(compilation& work, llvm::StringRef pipeline);

/// Runs a function pipeline on the kernel alone.
llvm::Error run_kernel_passes(compilation& work, llvm::StringRef pipeline);

/// Turns the variables of any function into values, where their addresses do not escape.
void promote_variables(llvm::Function& function);

/// Turns generic pointers, which are in `generic_space`, into specific ones wherever it can.
llvm::Error infer_address_spaces(compilation& work, unsigned generic_space);

/// Splits the kernel's vector operations, loads and stores into scalar ones.
llvm::Error scalarize(compilation& work);

/// Gives `use` the alias analysis of the kernel, whose blocks it must not change.
void with_aliases(compilation& work, llvm::function_ref<void(llvm::AAResults&)> use);

} // namespace kiln::jit
