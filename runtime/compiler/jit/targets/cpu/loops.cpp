// Unrolls loops that walk rows, and copies masked loops for the case that no lane is masked.
#include "jit/targets/cpu/loops.hpp"

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/profile.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;

std::size_t size_of(const Loop& loop) {
  std::size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
  }
  return size;
}

bool deserves_unmasked_copy(const shape_analysis& shapes, const Loop& loop) {
  const schedule& order = shapes.schedule();
  if (!is_worth_copying(loop) || order.node_of(loop.getHeader()).mask_owner == 0) {
    return false;
  }
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return order.node_of(block).mask_owner == order.node_of(loop.getHeader()).mask_owner &&
           any_of(*block, [&](const Instruction& instruction) {
             const Value* pointer = getLoadStorePointerOperand(&instruction);
             return pointer != nullptr && !shapes[pointer].is_uniform();
           });
  });
}

/// The lanes that remain when the copy ends go on in the original.
void add_unmasked_copy(const Loop& loop, bool is_divergent) {
  BasicBlock* header = loop.getHeader();
  BasicBlock* latch = loop.getLoopLatch();
  BasicBlock* preheader = loop.getLoopPreheader();
  BasicBlock* exit = loop.getExitBlock();
  Function& region = *header->getParent();
  auto* entrance = BasicBlock::Create(region.getContext(), "every.lane", &region, header);
  auto* handover = BasicBlock::Create(region.getContext(), "handover", &region, header);

  ValueToValueMapTy map;
  map[preheader] = entrance;
  map[exit] = handover;
  copy_blocks(loop, ".unmasked", map);
  const auto copy_of = [&](Value* value) -> Value* {
    Value* copy = map.lookup(value);
    return copy != nullptr ? copy : value;
  };
  auto* header_copy = cast<BasicBlock>(map[header]);

  IRBuilder<> builder(preheader->getTerminator());
  const FunctionCallee every_lane = declare_every_lane(*region.getParent());
  ReplaceInstWithInst(
      preheader->getTerminator(),
      BranchInst::Create(entrance, header, builder.CreateCall(every_lane, builder.getTrue())));
  BranchInst::Create(header_copy, entrance);
  for (PHINode& phi : exit->phis()) {
    phi.addIncoming(copy_of(phi.getIncomingValueForBlock(latch)), handover);
  }
  if (!is_divergent) {
    BranchInst::Create(exit, handover);
    return;
  }
  auto* repeat = cast<BranchInst>(map[latch->getTerminator()]);
  builder.SetInsertPoint(repeat);
  Value* stays = repeat->getCondition();
  if (repeat->getSuccessor(0) != header_copy) {
    stays = builder.CreateNot(stays);
    repeat->swapSuccessors();
  }
  repeat->setCondition(builder.CreateCall(every_lane, stays));
  // Computed again here, a comparison of strided values needs no vectors in the loop.
  builder.SetInsertPoint(handover);
  const auto* original = cast<BranchInst>(latch->getTerminator());
  Value* condition = copy_of(original->getCondition());
  if (const auto* compare = dyn_cast<ICmpInst>(condition)) {
    condition = builder.Insert(compare->clone());
  }
  builder.CreateCondBr(condition, original->getSuccessor(0), original->getSuccessor(1));
  for (PHINode& phi : header->phis()) {
    phi.addIncoming(copy_of(phi.getIncomingValueForBlock(latch)), handover);
  }
}

} // namespace

bool is_worth_copying(const Loop& loop) {
  // In a longer loop, masks are a small part of the time, and the copy would slow compilation.
  constexpr std::size_t largest_copied = 200;
  return loop.isInnermost() && loop.getExitingBlock() == loop.getLoopLatch() &&
         size_of(loop) <= largest_copied;
}

void copy_blocks(const Loop& loop, StringRef suffix, ValueToValueMapTy& map) {
  SmallVector<BasicBlock*> copies;
  for (BasicBlock* block : loop.blocks()) {
    map[block] = copies.emplace_back(CloneBasicBlock(block, map, suffix, block->getParent()));
  }
  remapInstructionsInBlocks(copies, map);
}

void restore_loop_forms(Function& region) {
  DominatorTree dominators(region);
  LoopInfo loops(dominators);
  for (Loop* loop : to_vector(loops)) {
    simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  }
  for (Loop* loop : loops) {
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
  }
}

bool mark_row_walks(Function& region) {
  // In a longer loop, gathers are a small part of the time, and four copies would slow compilation.
  constexpr std::size_t largest_unrolled = 60;
  constexpr std::int64_t piece_bytes = 16;
  const shape_analysis shapes(region, {.width = 8});
  bool found = false;
  for (Loop* loop : shapes.schedule().loops().getLoopsInPreorder()) {
    if (loop->getNumBlocks() != 1 || shapes.schedule().is_divergent(loop) ||
        size_of(*loop) > largest_unrolled || is_vectorisable_alone(*loop)) {
      continue;
    }
    std::int64_t count = 0;
    for (Instruction& instruction : *loop->getHeader()) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load == nullptr || !is_plain_access(*load)) {
        continue;
      }
      const auto bytes =
          static_cast<std::int64_t>(region.getDataLayout().getTypeAllocSize(load->getType()));
      const shape address = shapes[load->getPointerOperand()];
      if ((bytes == 4 || bytes == 8) &&
          (!address.is_strided || std::abs(address.stride) > piece_bytes) &&
          step_per_iteration(*load, *loop) == bytes) {
        count = std::max(count, piece_bytes / bytes);
      }
    }
    if (count != 0) {
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
      found = true;
    }
  }
  return found;
}

void add_unmasked_loops(Function& region, const bundle& lanes) {
  const shape_analysis shapes(region, lanes);
  auto chosen = shapes.schedule().loops().getLoopsInPreorder();
  erase_if(chosen, [&](const Loop* loop) { return !deserves_unmasked_copy(shapes, *loop); });
  if (chosen.empty()) {
    return;
  }
  for (const Loop* loop : chosen) {
    add_unmasked_copy(*loop, shapes.schedule().is_divergent(loop));
  }
  restore_loop_forms(region);
}

} // namespace kiln::jit::cpu
