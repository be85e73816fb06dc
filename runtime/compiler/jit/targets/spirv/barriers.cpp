// Lets a work-item fail without leaving its group at a barrier.
//
// A failed work-item cannot know which barrier the others will reach. So all barriers and the
// kernel's end become one meeting point, after which the group either leaves or goes on from where
// it was:
//
//   meet:  barrier; failed = flag; barrier; if (failed) return; switch (resume) ...
#include "jit/kernel_ir.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit {
namespace {

/// The new edges end the dominance of definitions over their uses. SROA restores SSA form later.
void keep_values_in_memory(llvm::Function& kernel) {
  for (llvm::PHINode* phi : all_of_kind<llvm::PHINode>(kernel)) {
    llvm::DemotePHIToStack(phi);
  }
  for (llvm::Instruction* instruction : all_of_kind(kernel)) {
    if (!llvm::isa<llvm::AllocaInst>(instruction) &&
        instruction->isUsedOutsideOfBlock(instruction->getParent())) {
      llvm::DemoteRegToStack(*instruction);
    }
  }
}

} // namespace

llvm::Error leave_barriers_together(compilation& work) {
  const llvm::SmallVector<llvm::CallInst*> barriers = calls_to(work, "__kiln_device_barrier");
  if (barriers.empty() || work.artifact.failure_sites.empty()) {
    return llvm::Error::success();
  }
  llvm::Function& kernel = work.kernel();
  llvm::Function* barrier = barriers.front()->getCalledFunction();
  const llvm::SmallVector<llvm::ReturnInst*> returns = all_of_kind<llvm::ReturnInst>(kernel);
  // The start counts as a barrier too, so that the meeting point is the one way into the loop.
  llvm::SmallVector<llvm::BasicBlock*> continuations{
      kernel.getEntryBlock().splitBasicBlock(kernel_start(work))};
  for (llvm::CallInst* call : barriers) {
    continuations.push_back(call->getParent()->splitBasicBlock(call));
    call->eraseFromParent();
  }
  keep_values_in_memory(kernel);

  llvm::IRBuilder<> builder(kernel_start(work));
  auto* flag = new llvm::GlobalVariable(*work.module, builder.getInt32Ty(), false,
                                        llvm::GlobalValue::InternalLinkage,
                                        llvm::UndefValue::get(builder.getInt32Ty()), "kiln_leaving",
                                        nullptr, llvm::GlobalValue::NotThreadLocal, local_space);
  builder.CreateStore(builder.getInt32(0), flag);

  auto* meet = llvm::BasicBlock::Create(work.context, "meet", &kernel);
  auto* go_on = llvm::BasicBlock::Create(work.context, "go_on", &kernel);
  auto* leave = llvm::BasicBlock::Create(work.context, "leave", &kernel);
  llvm::ReturnInst::Create(work.context, leave);
  builder.SetInsertPoint(meet);
  llvm::PHINode* resume = builder.CreatePHI(builder.getInt32Ty(), barriers.size() + returns.size());
  builder.CreateCall(barrier);
  llvm::Value* is_leaving = builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), flag));
  builder.CreateCall(barrier);
  builder.CreateCondBr(is_leaving, leave, go_on);
  builder.SetInsertPoint(go_on);
  llvm::SwitchInst* dispatch = builder.CreateSwitch(resume, leave);

  for (const auto [index, continuation] : llvm::enumerate(continuations)) {
    llvm::BasicBlock* before = continuation->getSinglePredecessor();
    before->getTerminator()->setSuccessor(0, meet);
    resume->addIncoming(builder.getInt32(index), before);
    dispatch->addCase(builder.getInt32(index), continuation);
  }
  // Any return will do as the signal: in a correct kernel, only a failure returns before the rest.
  for (llvm::ReturnInst* end : returns) {
    builder.SetInsertPoint(end);
    builder.CreateStore(builder.getInt32(1), flag);
    builder.CreateBr(meet);
    resume->addIncoming(builder.getInt32(0), end->getParent());
    end->eraseFromParent();
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
