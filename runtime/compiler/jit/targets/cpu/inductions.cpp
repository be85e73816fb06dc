// Separates the uniform steps of a loop variable from the value that it starts with.
#include "jit/targets/cpu/inductions.hpp"

#include "jit/targets/cpu/shapes.hpp"

#include <llvm/IR/IRBuilder.h>

namespace kiln::jit::cpu {

using namespace llvm;

void split_inductions(Function& item) {
  if (!stops_for_group(item)) {
    return;
  }
  const shape_analysis shapes(item);
  for (Loop* loop : shapes.schedule().loops().getLoopsInPreorder()) {
    const auto is_barrier = [](Instruction& each) {
      return collective_of(each) == collective::barrier;
    };
    if (none_of(loop->blocks(), [&](BasicBlock* block) { return any_of(*block, is_barrier); })) {
      continue;
    }
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      Value* start = phi.getIncomingValueForBlock(loop->getLoopPreheader());
      auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      if (next == nullptr || shapes[start].is_uniform() || next->getNumOperands() != 2 ||
          !is_contained(next->operands(), &phi)) {
        continue;
      }
      Value* step = next->getOperand(next->getOperand(0) == &phi ? 1 : 0);
      auto* address = dyn_cast<GetElementPtrInst>(next);
      if (!shapes[step].is_uniform() ||
          (address != nullptr ? !step->getType()->isIntegerTy(64)
                              : next->getOpcode() != Instruction::Add)) {
        continue;
      }
      IRBuilder<> builder(&phi);
      PHINode* sum = builder.CreatePHI(step->getType(), 2, "steps");
      sum->addIncoming(Constant::getNullValue(step->getType()), loop->getLoopPreheader());
      builder.SetInsertPoint(next);
      sum->addIncoming(builder.CreateAdd(sum, step), loop->getLoopLatch());
      builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
      phi.replaceAllUsesWith(address != nullptr
                                 ? builder.CreateGEP(address->getSourceElementType(), start, sum)
                                 : builder.CreateAdd(start, sum));
      phi.eraseFromParent();
    }
  }
}

} // namespace kiln::jit::cpu
