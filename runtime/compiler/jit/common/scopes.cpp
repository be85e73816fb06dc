// How far a kernel's atomics, fences and barriers must reach, where that is not as usual.
#include "jit/common/scopes.hpp"

#include "jit/kernel_ir.hpp"

namespace kiln::jit {
namespace {

/// A module's flags, so that they pass to a kernel that this one is fused into.
constexpr llvm::StringLiteral system_flag = "kiln.system_scope";
constexpr llvm::StringLiteral returns_flag = "kiln.early_returns";

} // namespace

llvm::SyncScope::ID group_scope(llvm::LLVMContext& context) {
  return context.getOrInsertSyncScopeID("workgroup");
}

llvm::Error note_system_scope(compilation& work) {
  lower_calls(work, "__kiln_device_reach_system", [&](llvm::IRBuilder<>&, llvm::CallInst&) {
    work.module->setModuleFlag(llvm::Module::Max, system_flag, 1);
    return nullptr;
  });
  return llvm::Error::success();
}

void note_early_returns(llvm::Module& module) {
  module.setModuleFlag(llvm::Module::Max, returns_flag, 1);
}

bool allows_early_returns(const llvm::Module& module) {
  return module.getModuleFlag(returns_flag) != nullptr;
}

bool has_system_scope(const llvm::Module& module) {
  return module.getModuleFlag(system_flag) != nullptr;
}

} // namespace kiln::jit
