// How far a kernel's atomics and fences must reach, where that is not the whole device.
#include "jit/common/scopes.hpp"

#include "jit/kernel_ir.hpp"

namespace kiln::jit {
namespace {

/// A module's flag, so that it passes to a kernel that this one is fused into.
constexpr llvm::StringLiteral system_flag = "kiln.system_scope";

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

bool has_system_scope(const llvm::Module& module) {
  return module.getModuleFlag(system_flag) != nullptr;
}

} // namespace kiln::jit
