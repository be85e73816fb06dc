// Links definitions from a library of bitcode, reading only those that are needed.
#pragma once

#include "jobs/job.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace kiln::jit::math {

/// The bitcode of runtime/compiler/devicelib.
llvm::MemoryBufferRef device_library();

/// Gives an internal definition to each function that `module` declares and `library` defines with
/// the same type. Returns whether there was any.
llvm::Expected<bool> link_needed(llvm::Module& module, llvm::MemoryBufferRef library);

/// Rewrites calls to libm and to LLVM's inexact intrinsics in normal form. It links nothing.
void rewrite_in_normal_form(llvm::Module& module);

/// Turns each product and sum that may be fused into one that is, or one that is not.
void settle_contraction(llvm::Module& module, const program::target& target);
/// Likewise for what `-ffp-contract=fast` leaves to the code generator, whose choice would depend
/// on what is known and on the kernels that this one is fused with.
void settle_free_contraction(llvm::Function& kernel, const program::target& target);

} // namespace kiln::jit::math
