// Small tools for finding and replacing things in the kernel.
#include "jit/kernel_ir.hpp"

#include <llvm/Analysis/CFG.h>

namespace kiln::jit {

llvm::SmallVector<llvm::CallInst*> calls_to(compilation& work, llvm::StringRef name) {
  llvm::SmallVector<llvm::CallInst*> calls;
  if (llvm::Function* callee = work.module->getFunction(name)) {
    const llvm::Function* kernel = &work.kernel();
    for (llvm::User* user : callee->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call != nullptr && call->getFunction() == kernel && call->getCalledOperand() == callee) {
        calls.push_back(call);
      }
    }
  }
  return calls;
}

void replace_call(llvm::Instruction* instruction, llvm::Value* value) {
  if (!instruction->getType()->isVoidTy()) {
    instruction->replaceAllUsesWith(value);
  }
  instruction->eraseFromParent();
}

void lower_calls(compilation& work, llvm::StringRef name,
                 llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::CallInst&)> lower) {
  for (llvm::CallInst* call : calls_to(work, name)) {
    llvm::IRBuilder<> builder(call);
    replace_call(call, lower(builder, *call));
  }
}

llvm::Instruction* kernel_start(compilation& work) {
  return &*work.kernel().getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

llvm::Value* work_item_id(compilation& work, llvm::IRBuilderBase& builder, llvm::StringRef name,
                          unsigned axis) {
  const program::job& job = work.job;
  const bool is_local = name == "local_id";
  const std::uint64_t local_size = job.geometry.local_size[axis];
  if (job.kind == abi::launch_kind::single_task || static_cast<int>(axis) >= job.dimensions ||
      (is_local && local_size == 1)) {
    return builder.getInt64(0);
  }
  llvm::FunctionCallee callee = work.module->getOrInsertFunction(
      ("__kiln_device_" + name).str(), builder.getInt64Ty(), builder.getInt32Ty());
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();

  constexpr std::uint64_t small_limit = INT32_MAX;
  std::uint64_t limit = is_local || job.geometry.small_indices ? small_limit : INT64_MAX;
  if (is_local && local_size != 0) {
    limit = local_size;
  }
  llvm::CallInst* call = builder.CreateCall(callee, builder.getInt32(axis));
  call->addRangeRetAttr(llvm::ConstantRange(llvm::APInt(64, 0), llvm::APInt(64, limit)));
  return call;
}

std::uint64_t constant_argument(const llvm::CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

bool has_loop(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

} // namespace kiln::jit
