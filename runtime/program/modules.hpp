// The libraries that hold LLVM, which are loaded only when something must be compiled.
#pragma once

#include "base/format/hash.hpp"

namespace kiln::program {

/// The address of `symbol` in the installation's `lib<name>.so`, which stays loaded.
/// Throws sycl::exception if it cannot be loaded.
void* load_from_module(const char* name, const char* symbol);

/// Loads it ahead of need, if that can be done.
void preload_module(const char* name);

/// Throws errc::build if the process is exiting, and LLVM's static objects may be gone.
void check_llvm_is_whole();

/// Changes with every build of the runtime, its modules or LLVM. Loads nothing.
const format::digest& build_identity();

/// CUDA's libdevice, or an empty string.
const std::string& libdevice_path();

} // namespace kiln::program
