// Moves loads of global memory ahead of the stores and updates that cannot change what they read.
//
// ptxas knows nothing of which pointers are apart, and keeps the order. So each load would be
// waited for in turn.
#include "jit/passes.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace kiln::jit {
namespace {

/// What is loaded holds registers until it is used.
constexpr unsigned most_bytes = 48;
constexpr unsigned most_writes = 16;
constexpr unsigned longest_address = 16;

using chain = llvm::SmallSetVector<llvm::Instruction*, longest_address>;

/// Adds what computes the operands of `user` after `place`, in order. False if that cannot move.
bool gather_operands(llvm::Instruction& user, const llvm::Instruction& place, chain& found,
                     unsigned depth = 0) {
  return llvm::all_of(user.operands(), [&](llvm::Value* operand) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(operand);
    if (step == nullptr || step->getParent() != place.getParent() || step->comesBefore(&place) ||
        found.contains(step)) {
      return true;
    }
    return depth + found.size() < longest_address && !step->mayReadOrWriteMemory() &&
           llvm::isSafeToSpeculativelyExecute(step) &&
           gather_operands(*step, place, found, depth + 1) && found.insert(step);
  });
}

/// A store or an update that orders no other access.
bool is_unordered_write(const llvm::Instruction& step) {
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&step)) {
    return update->getOrdering() == llvm::AtomicOrdering::Monotonic && !update->isVolatile();
  }
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&step);
  return store != nullptr && store->isSimple();
}

bool may_change(llvm::Instruction& write, llvm::LoadInst& load, llvm::AAResults& aliases) {
  const llvm::MemoryLocation written = llvm::MemoryLocation::get(&write);
  const unsigned space = written.Ptr->getType()->getPointerAddressSpace();
  // Programs publish data behind an update of global memory with no fence.
  return space != local_space &&
         (write.isAtomic() || !aliases.isNoAlias(written, llvm::MemoryLocation::get(&load)));
}

void load_early(llvm::BasicBlock& block, llvm::AAResults& aliases) {
  llvm::SmallVector<llvm::Instruction*, most_writes> writes;
  std::uint64_t moved_bytes = 0;
  for (llvm::Instruction& step : llvm::make_early_inc_range(block)) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
    if (is_unordered_write(step)) {
      if (writes.empty() || moved_bytes >= most_bytes || writes.size() == most_writes) {
        writes.clear();
        moved_bytes = 0;
      }
      writes.push_back(&step);
    } else if (step.mayHaveSideEffects()) {
      writes.clear();
    } else if (chain address;
               load != nullptr && load->getPointerAddressSpace() == global_space &&
               !writes.empty() && moved_bytes < most_bytes &&
               llvm::none_of(
                   writes, [&](auto* write) { return may_change(*write, *load, aliases); }) &&
               gather_operands(step, *writes.front(), address)) {
      for (llvm::Instruction* part : address) {
        part->moveBefore(writes.front());
      }
      step.moveBefore(writes.front());
      moved_bytes +=
          std::max<std::uint64_t>(block.getDataLayout().getTypeStoreSize(load->getType()), 4);
    }
  }
}

} // namespace

llvm::Error load_early(compilation& work) {
  with_aliases(work, [&](llvm::AAResults& aliases) {
    for (llvm::BasicBlock& block : work.kernel()) {
      load_early(block, aliases);
    }
  });
  return llvm::Error::success();
}

} // namespace kiln::jit
