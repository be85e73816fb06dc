// Steers PoCL 7.1 around the faults of its work-group compiler. tests/drivers reproduces each.
#include "jit/kernel_ir.hpp"
#include "jit/passes.hpp"
#include "jit/spirv/spirv.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

bool is_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "_Z7barrierj";
}

bool is_at_risk(compilation& work) {
  return work.job.target.is_pocl && llvm::any_of(llvm::instructions(work.kernel()), is_barrier);
}

} // namespace

// PoCL puts barriers of its own around a loop if it believes that all work-items run it alike, and
// it believes that too readily. So each way out of a loop is made to seem to depend on the local
// id.
llvm::Error avoid_implicit_barriers(compilation& work) {
  if (!work.job.target.is_pocl || !has_loop(work.kernel())) {
    return llvm::Error::success();
  }
  // Loops that share a header become nested ones, as they will in PoCL.
  if (llvm::Error error = run_kernel_passes(work, "loop-simplify")) {
    return error;
  }
  const llvm::LoopInfo loops{llvm::DominatorTree(work.kernel())};
  const auto has_barrier = [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, is_barrier);
  };
  // PoCL optimises before it decides. It could learn the answer from an `or`, or from another exit.
  std::int64_t impossible_id = 0;
  for (llvm::BasicBlock& block : work.kernel()) {
    const llvm::Loop* loop = loops.getLoopFor(&block);
    if (loop == nullptr || !loop->isLoopExiting(&block) ||
        llvm::any_of(loop->blocks(), has_barrier)) {
      continue;
    }
    // The first operand of a switch, too, is its condition.
    llvm::Use& condition = block.getTerminator()->getOperandUse(0);
    llvm::IRBuilder<> builder(block.getTerminator());
    llvm::Value* never =
        builder.CreateICmpEQ(create_opencl_local_id(builder, 0), builder.getInt64(--impossible_id));
    condition = builder.CreateXor(condition, builder.CreateZExt(never, condition->getType()));
  }
  return llvm::Error::success();
}

// Before a choice between barriers, PoCL runs the first work-item alone and then a loop over the
// others. Where a group is one item wide it leaves out the loop but keeps its body, so the item
// runs twice. It has a second compiler without that fault, which it takes for a kernel with a
// barrier in a loop that has two exits. So such a kernel starts with that loop, and leaves it at
// once.
llvm::Error avoid_repeated_items(compilation& work) {
  if (!work.job.shape.one_column || !is_at_risk(work)) {
    return llvm::Error::success();
  }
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
  return llvm::Error::success();
}

// PoCL recomputes a value that crosses a barrier if that takes only a few instructions with no side
// effect, and counts loads among those. `x = a[i - 1]; barrier; a[i] += x` then sees the new
// a[i - 1]. It leaves volatile loads alone.
llvm::Error pin_loads_at_barriers(compilation& work) {
  if (!is_at_risk(work)) {
    return llvm::Error::success();
  }
  // PoCL adds barriers at the branches that lead to one, so a block's end counts as a barrier.
  llvm::DenseMap<const llvm::Instruction*, unsigned> stretch_of;
  unsigned stretch = 0;
  for (const llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    stretch_of[&instruction] = stretch;
    stretch += is_barrier(instruction) || instruction.isTerminator() ? 1 : 0;
  }
  const auto leaves_stretch = [&](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    if (phi != nullptr && phi->hasConstantValue() == nullptr) {
      user = phi->getIncomingBlock(use)->getTerminator();
    }
    return stretch_of[user] != stretch_of[llvm::cast<llvm::Instruction>(use.get())];
  };

  llvm::SmallVector<llvm::Value*> pending;
  for (llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    if (llvm::any_of(instruction.uses(), leaves_stretch)) {
      pending.push_back(&instruction);
    }
  }
  llvm::SmallPtrSet<const llvm::Value*, 32> seen;
  while (!pending.empty()) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(pending.pop_back_val());
    if (source == nullptr || llvm::isa<llvm::PHINode>(source) || !seen.insert(source).second) {
      continue;
    }
    auto* load = llvm::dyn_cast<llvm::LoadInst>(source);
    if (load != nullptr && !load->hasMetadata(llvm::LLVMContext::MD_invariant_load)) {
      load->setVolatile(true);
    } else {
      llvm::append_range(pending, source->operand_values());
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
