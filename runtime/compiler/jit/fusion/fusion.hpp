// The stages that find out what a kernel touches, and those that make one kernel of several.
//
// Each member is compiled alone until every choice about its rounding has been made, just as if it
// were launched alone. Only then are the members joined.
#pragma once

#include "jit/stage.hpp"
#include "jobs/fusion.hpp"

namespace kiln::jit {

/// The opening stages, but they keep the kernel's visits.
std::vector<stage> member_stages();

/// Follows `member_stages`.
llvm::Error trace_footprint(compilation& work, program::footprint& found);

/// Compiles the members, and leaves one kernel that runs them all, with its closure not yet opened.
llvm::Error fuse_members(compilation& work, const program::fusion& parts);

/// The stages that follow `fuse_members`.
std::vector<stage> fused_stages(const program::target& device);

/// Whether any of the function's arithmetic has flags that leave its rounding to the compiler.
bool has_relaxed_arithmetic(const llvm::Function& function);

} // namespace kiln::jit
