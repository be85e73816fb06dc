// What CUDA text needs besides its prelude.
#pragma once

#include "jobs/source_job.hpp"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace kiln::rtc {

/// Clang's flags for a text that NVRTC would be given `flags` for.
std::vector<std::string> cuda_flags(const std::vector<std::string>& flags);

/// Lowers `threadIdx` and its kin, and makes constants of the variables that are only read.
void lower_cuda_variables(llvm::Module& module);

/// Defines shifts by the width or more, and keeps fast maths to `float`.
void lower_cuda_arithmetic(llvm::Module& module);

/// Whether it, or a function that it can call, shuffles, votes or waits in a sub-group.
bool uses_warps(const llvm::Function& function);

} // namespace kiln::rtc
