// Spells out the ordering of atomic operations with fences.
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace kiln::jit {
namespace {

using llvm::AtomicOrdering;

/// Local memory is seen only by its group, for which a far cheaper fence is enough.
void emit_fence(compilation& work, llvm::Instruction* before, AtomicOrdering order,
                bool is_local = false) {
  constexpr unsigned first_with_light_fences = 70;
  llvm::IRBuilder<> builder(before);
  if (order == AtomicOrdering::SequentiallyConsistent || is_local ||
      ptx_architecture(work.job.target) < first_with_light_fences) {
    builder.CreateIntrinsic(
        is_local ? llvm::Intrinsic::nvvm_membar_cta : llvm::Intrinsic::nvvm_membar_gl, {}, {});
    return;
  }
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), false);
  builder.CreateCall(llvm::InlineAsm::get(type, "fence.acq_rel.gpu;", "~{memory}", true));
}

struct atomic_access {
  AtomicOrdering order = AtomicOrdering::NotAtomic;
  llvm::Value* pointer = nullptr;
};

atomic_access relax(llvm::Instruction& instruction) {
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  const auto relax_simple = [&](auto* access) {
    const atomic_access before{access->getOrdering(), access->getPointerOperand()};
    access->setOrdering(relaxed);
    return before;
  };
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const atomic_access before{swap->getMergedOrdering(), swap->getPointerOperand()};
    swap->setSuccessOrdering(relaxed);
    swap->setFailureOrdering(relaxed);
    return before;
  }
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return relax_simple(update);
  }
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return relax_simple(load);
  }
  return relax_simple(llvm::cast<llvm::StoreInst>(&instruction));
}

} // namespace

llvm::Error lower_ptx_atomics(compilation& work) {
  for (llvm::Instruction* instruction : all_of_kind(work.kernel())) {
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(instruction)) {
      if (fence->getSyncScopeID() != llvm::SyncScope::SingleThread) {
        emit_fence(work, instruction, fence->getOrdering());
      }
      instruction->eraseFromParent();
    } else if (instruction->isAtomic()) {
      const auto [order, pointer] = relax(*instruction);
      const bool is_local = pointer->getType()->getPointerAddressSpace() == local_space;
      if (llvm::isReleaseOrStronger(order)) {
        emit_fence(work, instruction, order, is_local);
      }
      if (llvm::isAcquireOrStronger(order) && !llvm::isa<llvm::StoreInst>(instruction)) {
        emit_fence(work, instruction->getNextNode(), AtomicOrdering::Acquire, is_local);
      }
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
