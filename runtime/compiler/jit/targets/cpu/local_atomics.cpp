// Marks the atomics on the arena as belonging to one thread, and lowers them.
#include "jit/targets/cpu/local_atomics.hpp"

#include "jit/targets/cpu/item_function.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

void relax_local_atomic(Instruction& instruction) {
  const auto relax = [](auto* access, auto... ordering) {
    if (access != nullptr && access->isAtomic() && is_in_arena(access->getPointerOperand())) {
      if constexpr (sizeof...(ordering) == 0) {
        access->setSyncScopeID(SyncScope::SingleThread);
      } else {
        access->setAtomic(ordering...);
      }
    }
  };
  relax(dyn_cast<LoadInst>(&instruction), AtomicOrdering::NotAtomic);
  relax(dyn_cast<StoreInst>(&instruction), AtomicOrdering::NotAtomic);
  relax(dyn_cast<AtomicRMWInst>(&instruction));
  relax(dyn_cast<AtomicCmpXchgInst>(&instruction));
}

} // namespace

void relax_local_atomics(Function& item) { for_each(instructions(item), relax_local_atomic); }

void lower_local_atomics(Function& entry) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread) {
      continue;
    }
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      lowerAtomicRMWInst(update);
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      lowerAtomicCmpXchgInst(exchange);
    }
  }
}

} // namespace kiln::jit::cpu
