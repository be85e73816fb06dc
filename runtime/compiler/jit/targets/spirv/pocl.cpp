// Steers PoCL 7.1 around the faults of its work-group compiler. tests/drivers reproduces each.
//
// They are all in how its default compiler splits a kernel at barriers, the kernel's or its own.
// So that compiler gets only kernels that it has no reason to split.
#include "jit/kernel_ir.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

// PoCL puts barriers of its own around a loop if it believes that all work-items run it alike, and
// it believes that too readily. It believes it of nothing behind a test of the local id. The test
// folds away once the id is the counter of a loop.
void hide_loops(compilation& work) {
  llvm::BasicBlock& entry = work.kernel().getEntryBlock();
  llvm::BasicBlock* body = llvm::SplitBlock(&entry, kernel_start(work));
  auto* leave = llvm::BasicBlock::Create(work.context, "leave", &work.kernel());
  llvm::ReturnInst::Create(work.context, leave);
  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  builder.CreateCondBr(builder.CreateIsNeg(create_opencl_local_id(builder, 0)), leave, body);
}

// PoCL has a second compiler, which it takes for a kernel with a barrier in a loop that has two
// exits. So the kernel starts with that loop, and leaves it at once.
void choose_second_compiler(compilation& work) {
  llvm::BasicBlock& entry = work.kernel().getEntryBlock();
  llvm::IRBuilder<> builder(&entry.front());
  llvm::Value* is_done = builder.CreateAlloca(builder.getInt32Ty());
  llvm::BasicBlock* head = llvm::SplitBlock(&entry, kernel_start(work));
  llvm::BasicBlock* latch = llvm::SplitBlock(head, &head->front());
  llvm::BasicBlock* rest = llvm::SplitBlock(latch, &latch->front());
  builder.SetInsertPoint(entry.getTerminator());
  builder.CreateStore(builder.getInt32(1), is_done, true);
  for (const auto& [block, next] : {std::pair{head, latch}, {latch, head}}) {
    block->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(block);
    if (block == head) {
      create_opencl_barrier(builder);
    }
    builder.CreateCondBr(
        builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), is_done, true)), rest,
        next);
  }
}

} // namespace

llvm::Error avoid_pocl_faults(compilation& work) {
  if (!work.job.target.is_pocl) {
    return llvm::Error::success();
  }
  if (calls_to(work, opencl_barrier).empty()) {
    hide_loops(work);
  } else {
    choose_second_compiler(work);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
