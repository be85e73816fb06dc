// How far a kernel's atomics and fences must reach, where that is not the whole device.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Of a fence that need reach only the work-group.
llvm::SyncScope::ID group_scope(llvm::LLVMContext& context);

/// Erases the calls to `__kiln_device_reach_system`, and notes in the module that there were some.
llvm::Error note_system_scope(compilation& work);

bool has_system_scope(const llvm::Module& module);

} // namespace kiln::jit
