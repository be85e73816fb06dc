// Keeps a driver's optimiser from analysing the dependences of loops that have many accesses.
//
// LLVM's analysis takes minutes over a few hundred, and SPIR-V cannot say that a loop is already
// vectorised. It gives up at once on a loop with a volatile load.
#include "jit/targets/spirv_cpu/spirv_cpu.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace kiln::jit {
namespace {

bool is_crowded(const llvm::Loop& loop) {
  constexpr std::size_t most_accesses = 64;
  std::size_t accesses = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    accesses += llvm::count_if(*block, llvm::IsaPred<llvm::LoadInst, llvm::StoreInst>);
  }
  return accesses > most_accesses;
}

} // namespace

llvm::Error shield_crowded_loops(compilation& work) {
  llvm::Function& kernel = work.kernel();
  const llvm::LoopInfo loops{llvm::DominatorTree(kernel)};
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Value* cell = nullptr;
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!is_crowded(*loop)) {
      continue;
    }
    if (cell == nullptr) {
      builder.SetInsertPointPastAllocas(&kernel);
      cell = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "shield");
      builder.CreateStore(builder.getInt32(0), cell);
    }
    builder.SetInsertPoint(loop->getHeader()->getFirstInsertionPt());
    builder.CreateLoad(builder.getInt32Ty(), cell, /*isVolatile=*/true);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
