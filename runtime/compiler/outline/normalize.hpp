// Removes from a copied function whatever belongs to the host alone.
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::plugin {

/// Replaces `__kiln_on_device()` and deletes the code behind the side not taken.
void fold_on_device(llvm::Function& function, bool on_device);

/// Keeps the attributes that describe behaviour, and drops those that steer the host's compiler.
llvm::AttributeList generic_attributes(llvm::LLVMContext& context, llvm::AttributeList attributes);

/// Removes the marks that forbid unrolling a loop, which at -O1 Clang puts on every one.
void allow_unrolling(llvm::Function& function);

/// Removes exception handling, sanitizer checks and profile counters, folds `__kiln_on_device()`
/// and puts locals in registers, which makes the stored IR about a third of the size.
void normalize(llvm::Function& function);

} // namespace kiln::plugin
