// Spares an atomic minimum or maximum its write when that would change nothing.
#include "jit/targets/cpu/atomic_extrema.hpp"

#include "jit/kernel_ir.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::jit::cpu {

using namespace llvm;

void read_extrema_first(Function& function) {
  for (AtomicRMWInst* update : all_of_kind<AtomicRMWInst>(function)) {
    using enum AtomicRMWInst::BinOp;
    if (!is_contained({Min, Max, UMin, UMax, FMin, FMax}, update->getOperation()) ||
        update->getOrdering() != AtomicOrdering::Monotonic || update->isVolatile()) {
      continue;
    }
    IRBuilder<> builder(update);
    Type* type = update->getType();
    Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    LoadInst* seen =
        builder.CreateAlignedLoad(type, update->getPointerOperand(), update->getAlign());
    seen->setAtomic(AtomicOrdering::Monotonic, update->getSyncScopeID());
    Value* wanted =
        buildAtomicRMWValue(update->getOperation(), builder, seen, update->getValOperand());
    Value* wanted_bits = builder.CreateBitCast(wanted, bits);
    Instruction* if_better = SplitBlockAndInsertIfThen(
        builder.CreateICmpNE(wanted_bits, builder.CreateBitCast(seen, bits)), update, false);

    PHINode* before = IRBuilder<>(update).CreatePHI(type, 2);
    update->replaceAllUsesWith(before);
    update->moveBefore(if_better);
    before->addIncoming(seen, seen->getParent());
    before->addIncoming(update, update->getParent());
  }
}

} // namespace kiln::jit::cpu
