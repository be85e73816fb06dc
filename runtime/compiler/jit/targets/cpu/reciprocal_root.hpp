// `rsqrt` from AVX-512's estimate, in place of a root and a division, which are hardly pipelined.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

/// Errs by about one ulp, and gives the same for a float or a double as for any vector of them.
llvm::Value* emit_reciprocal_root(llvm::IRBuilderBase& builder, llvm::Value* x);

} // namespace kiln::jit::cpu
