// Folds values that are known only at a launch, so that no bit of any result changes.
#pragma once

#include "jit/stage.hpp"

namespace llvm {
class CallInst;
class Constant;
class LoadInst;
} // namespace llvm

namespace kiln::jit {

/// Replaces `load` with `value`. What floating-point arithmetic would see of it is held back until
/// `fold_exactly`.
void replace_with_known(llvm::LoadInst& load, llvm::Constant* value);

/// Keeps each power whose exponent depends on one of `sources` from becoming a product, which
/// rounds differently. It may add a parameter.
void disguise_exponents_from(compilation& work, llvm::ArrayRef<llvm::CallInst*> sources);

bool has_held_values(const llvm::Module& module);

/// Calls `substitute`, which turns values into constants, releases those that are held back, and
/// simplifies the kernel. It may add a parameter.
llvm::Error fold_exactly(compilation& work, llvm::function_ref<void()> substitute = [] {});

} // namespace kiln::jit
