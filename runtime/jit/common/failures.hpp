// A place where a running kernel can fail.
#pragma once

#include "jit/kernel_ir.hpp"

namespace kiln::jit {

/// Adds a site with `message` and the call stack at `place`, and makes the work-item fail there
/// instead of running `place` and the rest of its block. In the message, {0} and {1} stand for the
/// 64-bit `values`.
void fail_at(compilation& work, llvm::Instruction& place, const std::string& message,
             llvm::ArrayRef<llvm::Value*> values = {});

} // namespace kiln::jit
