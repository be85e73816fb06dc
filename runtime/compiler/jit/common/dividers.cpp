// Adds dividers at even depths of the dominator tree, and takes them out again.
#include "jit/common/dividers.hpp"

#include "jit/kernel_ir.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral divider_name = "kiln.divider";

/// In blocks. A chain of 30 assertions or loops still compiles in time proportional to its length.
constexpr unsigned spacing = 32;

} // namespace

bool is_long(const llvm::Function& kernel) { return kernel.size() > 4 * spacing; }

void add_dividers(llvm::Function& kernel) {
  if (!is_long(kernel)) {
    return;
  }
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::DomTreeNode*, unsigned> heights;
  llvm::SmallVector<llvm::BasicBlock*> places;
  for (const llvm::DomTreeNode* node : llvm::post_order(dominators.getRootNode())) {
    unsigned height = heights.lookup(node) + 1;
    // A short loop may yet be unrolled or deleted.
    const llvm::Loop* loop = loops[node->getBlock()];
    if (height > spacing && node->getIDom() != nullptr &&
        (loop == nullptr || loop->getNumBlocks() > spacing)) {
      places.push_back(node->getBlock());
      height = 0;
    }
    heights[node->getIDom()] = std::max(heights.lookup(node->getIDom()), height);
  }

  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::FunctionCallee divider =
      kernel.getParent()->getOrInsertFunction(divider_name, builder.getInt1Ty());
  auto& declaration = *llvm::cast<llvm::Function>(divider.getCallee());
  declaration.setOnlyAccessesInaccessibleMemory();
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  for (llvm::BasicBlock* block : places) {
    llvm::Instruction* start = block->getFirstNonPHI();
    builder.SetInsertPoint(start);
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(builder.CreateCall(divider), start, false));
    builder.CreateCall(divider);
  }
}

bool remove_dividers(llvm::Function& kernel) {
  llvm::Function* declaration = kernel.getParent()->getFunction(divider_name);
  if (declaration == nullptr) {
    return false;
  }
  for (llvm::User* call : llvm::make_early_inc_range(declaration->users())) {
    replace_call(llvm::cast<llvm::CallInst>(call), llvm::ConstantInt::getFalse(call->getType()));
  }
  declaration->eraseFromParent();
  return true;
}

} // namespace kiln::jit
