// Looks up each device_global variable in the launch's table of addresses.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"

namespace kiln::jit {

llvm::Error lower_globals(compilation& work) {
  lower_calls(work, "__kiln_device_global", [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    work.artifact.uses_globals = true;
    llvm::Value* table = builder.CreateIntToPtr(
        launch_value(work, offsetof(program::launch_block, globals)), builder.getPtrTy());
    llvm::LoadInst* address = builder.CreateLoad(
        builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), table, call.getArgOperand(0)));
    address->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(work.context, {}));
    return address;
  });
  return llvm::Error::success();
}

} // namespace kiln::jit
