// Lets a work-item fail or return without leaving its group at a barrier.
//
// Such a work-item cannot know which barrier the others will reach. So all barriers and the
// kernel's end become one meeting point, after which the group either leaves or goes on from where
// it was:
//
//   meet:  barrier; leaving = failed; barrier; if (leaving) return; switch (resume) ...
//
// Where the group goes on without those that return, the rest write each meeting's number to
// `running` before it, and the group also leaves when nobody has.
#include "jit/common/failures.hpp"
#include "jit/common/scopes.hpp"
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

llvm::Value* add_local_word(compilation& work, llvm::StringRef name) {
  llvm::Type* type = llvm::Type::getInt32Ty(work.context);
  return new llvm::GlobalVariable(*work.module, type, false, llvm::GlobalValue::InternalLinkage,
                                  llvm::UndefValue::get(type), name, nullptr,
                                  llvm::GlobalValue::NotThreadLocal, local_space);
}

bool goes_on_without_some(compilation& work, llvm::ArrayRef<llvm::CallInst*> barriers) {
  if (!allows_early_returns(*work.module)) {
    return false;
  }
  const auto divergent = find_divergent_blocks(work);
  return llvm::any_of(barriers, [&](auto* each) { return divergent.contains(each->getParent()); });
}

} // namespace

llvm::Error leave_barriers_together(compilation& work) {
  const llvm::SmallVector<llvm::CallInst*> barriers = calls_to(work, "__kiln_device_barrier");
  const bool goes_on = goes_on_without_some(work, barriers);
  if (barriers.empty() || (work.artifact.failure_sites.empty() && !goes_on)) {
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
  const auto read = [&](llvm::Value* word) {
    return builder.CreateLoad(builder.getInt32Ty(), word);
  };
  llvm::Value* failed = add_local_word(work, "kiln_failed");
  llvm::Value* running = goes_on ? add_local_word(work, "kiln_running") : nullptr;
  llvm::Value* round = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), round);
  builder.CreateStore(builder.getInt32(0), failed);

  auto* meet = llvm::BasicBlock::Create(work.context, "meet", &kernel);
  auto* go_on = llvm::BasicBlock::Create(work.context, "go_on", &kernel);
  auto* leave = llvm::BasicBlock::Create(work.context, "leave", &kernel);
  llvm::ReturnInst::Create(work.context, leave);
  builder.SetInsertPoint(meet);
  llvm::PHINode* resume = builder.CreatePHI(builder.getInt32Ty(), barriers.size() + returns.size());
  builder.CreateCall(barrier);
  llvm::Value* is_leaving = builder.CreateIsNotNull(read(failed));
  if (goes_on) {
    llvm::Value* current = read(round);
    is_leaving = builder.CreateOr(is_leaving, builder.CreateICmpNE(read(running), current));
    builder.CreateStore(builder.CreateAdd(current, builder.getInt32(1)), round);
  }
  builder.CreateCall(barrier);
  builder.CreateCondBr(is_leaving, leave, go_on);
  builder.SetInsertPoint(go_on);
  llvm::SwitchInst* dispatch = builder.CreateSwitch(resume, goes_on ? meet : leave);
  llvm::Value* has_returned = builder.getInt32(continuations.size());
  if (goes_on) {
    resume->addIncoming(has_returned, go_on);
  }

  for (const auto [index, continuation] : llvm::enumerate(continuations)) {
    llvm::BasicBlock* before = continuation->getSinglePredecessor();
    before->getTerminator()->setSuccessor(0, meet);
    if (goes_on) {
      builder.SetInsertPoint(before->getTerminator());
      builder.CreateStore(read(round), running);
    }
    resume->addIncoming(builder.getInt32(index), before);
    dispatch->addCase(builder.getInt32(index), continuation);
  }
  for (llvm::ReturnInst* end : returns) {
    builder.SetInsertPoint(end);
    // In correct SYCL any return will do as the signal, since only a failure precedes the rest.
    if (!goes_on || follows_failure(*end)) {
      builder.CreateStore(builder.getInt32(1), failed);
    }
    builder.CreateBr(meet);
    resume->addIncoming(has_returned, end->getParent());
    end->eraseFromParent();
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
