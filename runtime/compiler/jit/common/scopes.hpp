// How far a kernel's atomics, fences and barriers must reach, where that is not as usual.
#pragma once

#include "jit/stage.hpp"

namespace kiln::jit {

/// Of a fence that need reach only the work-group.
llvm::SyncScope::ID group_scope(llvm::LLVMContext& context);

/// Notes in the module that the kernel called `__kiln_device_allow_early_returns`.
void note_early_returns(llvm::Module& module);

bool allows_early_returns(const llvm::Module& module);

/// Erases the calls to `__kiln_device_reach_system`, and notes in the module that there were some.
llvm::Error note_system_scope(compilation& work);

bool has_system_scope(const llvm::Module& module);

} // namespace kiln::jit
