// A place where a running kernel can fail.
#pragma once

#include "jit/kernel_ir.hpp"

namespace kiln::jit {

/// Adds a site with `message` and the call stack at `place`, and makes the work-item fail there
/// instead of running `place` and the rest of its block. The message shows the two 64-bit
/// `values` through `program::value_placeholder`.
void fail_at(compilation& work, llvm::Instruction& place, const std::string& message,
             llvm::ArrayRef<llvm::Value*> values = {});

/// Whether it is the return that the stage `failures` adds. Optimisation may merge that with
/// others.
bool follows_failure(const llvm::ReturnInst& end);

} // namespace kiln::jit
