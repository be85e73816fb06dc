// Finds the code that some work-items of a group may run and others not.
#include "jit/kernel_ir.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

namespace kiln::jit {

llvm::SmallPtrSet<const llvm::BasicBlock*, 16> find_divergent_blocks(compilation& work) {
  llvm::SetVector<const llvm::Instruction*> varying;
  for (const char* id : {"__kiln_device_local_id", "__kiln_device_global_id"}) {
    const llvm::SmallVector<llvm::CallInst*> calls = calls_to(work, id);
    varying.insert(calls.begin(), calls.end());
  }
  for (const llvm::Instruction& each : llvm::instructions(work.kernel())) {
    if (llvm::isa<llvm::AllocaInst>(each) || each.isAtomic() || each.isVolatile()) {
      varying.insert(&each);
    }
  }

  const llvm::PostDominatorTree later(work.kernel());
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> found;
  for (std::size_t next = 0; next < varying.size(); ++next) {
    const llvm::Instruction* instruction = varying[next];
    for (const llvm::User* user : instruction->users()) {
      varying.insert(llvm::cast<llvm::Instruction>(user));
    }
    const llvm::BasicBlock* fork = instruction->getParent();
    if (!instruction->isTerminator() || found.contains(fork)) {
      continue;
    }
    // Null if the paths end apart.
    const llvm::BasicBlock* join = later[fork]->getIDom()->getBlock();
    llvm::df_iterator_default_set<const llvm::BasicBlock*> seen;
    if (join != nullptr) {
      seen.insert(join);
      for (const llvm::PHINode& phi : join->phis()) {
        varying.insert(&phi);
      }
    }
    for (const llvm::BasicBlock* side : llvm::successors(fork)) {
      for (const llvm::BasicBlock* block : llvm::depth_first_ext(side, seen)) {
        found.insert(block);
        for (const llvm::Instruction& each : *block) {
          varying.insert(&each);
        }
      }
    }
  }
  return found;
}

} // namespace kiln::jit
