// Limits what the source promises the optimiser to what still holds when it is a kernel.
#pragma once

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace kiln::jit {

/// Makes each collective order memory, and each function be judged by its body and not by its
/// attributes. Run before inlining.
void describe_functions(llvm::Module& module);

/// Takes from the kernel's instructions the promises that ignore other work-items, and defines the
/// spare lanes of its vectors. Run after each round of inlining, before anything is optimised.
void confine_source_facts(llvm::Function& kernel);

} // namespace kiln::jit
