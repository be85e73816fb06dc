// Reduces atomic operations to those on integers that every OpenCL device has.
#include "jit/kernel_ir.hpp"
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace kiln::jit {
namespace {

using builder_type = llvm::IRBuilder<>;
using llvm::AtomicRMWInst;
using llvm::Value;

llvm::Type* accessed_type(const llvm::Instruction& access) {
  if (llvm::isa<llvm::LoadInst>(access)) {
    return access.getType();
  }
  return access.getOperand(llvm::isa<llvm::StoreInst>(access) ? 0 : 1)->getType();
}

void update_in_a_loop(AtomicRMWInst& update, llvm::IntegerType* bits) {
  llvm::BasicBlock* before = update.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&update);
  auto* loop = llvm::BasicBlock::Create(update.getContext(), "retry", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, loop);

  builder_type builder(before->getTerminator());
  llvm::LoadInst* guess = builder.CreateLoad(bits, update.getPointerOperand());
  guess->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.SetInsertPoint(loop);
  llvm::PHINode* expected = builder.CreatePHI(bits, 2);
  Value* old = builder.CreateBitOrPointerCast(expected, update.getType());
  Value* wanted =
      llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
  Value* swap = builder.CreateAtomicCmpXchg(
      update.getPointerOperand(), expected, builder.CreateBitOrPointerCast(wanted, bits),
      update.getAlign(), update.getOrdering(), llvm::AtomicOrdering::Monotonic);
  expected->addIncoming(guess, before);
  expected->addIncoming(builder.CreateExtractValue(swap, 0), loop);
  builder.CreateCondBr(builder.CreateExtractValue(swap, 1), after, loop);
  replace_call(&update, old);
}

void swap_as_integer(llvm::AtomicCmpXchgInst& swap, llvm::IntegerType* bits) {
  builder_type builder(&swap);
  Value* result = builder.CreateAtomicCmpXchg(
      swap.getPointerOperand(), builder.CreatePtrToInt(swap.getCompareOperand(), bits),
      builder.CreatePtrToInt(swap.getNewValOperand(), bits), swap.getAlign(),
      swap.getSuccessOrdering(), swap.getFailureOrdering());
  Value* old = builder.CreateIntToPtr(builder.CreateExtractValue(result, 0), accessed_type(swap));
  Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(swap.getType()), old, 0);
  replace_call(&swap, builder.CreateInsertValue(pair, builder.CreateExtractValue(result, 1), 1));
}

void access_as_integer(llvm::Instruction& access, llvm::IntegerType* bits) {
  builder_type builder(&access);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    store->setOperand(0, builder.CreateBitOrPointerCast(store->getValueOperand(), bits));
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
    llvm::LoadInst* integer = builder.CreateLoad(bits, load->getPointerOperand());
    integer->setAtomic(load->getOrdering());
    replace_call(load, builder.CreateBitOrPointerCast(integer, load->getType()));
  } else if (auto* update = llvm::dyn_cast<AtomicRMWInst>(&access)) {
    update_in_a_loop(*update, bits);
  } else {
    swap_as_integer(llvm::cast<llvm::AtomicCmpXchgInst>(access), bits);
  }
}

bool has_own_instruction(const llvm::Instruction& access) {
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&access);
  return accessed_type(access)->isIntegerTy() &&
         (update == nullptr || (update->getOperation() != AtomicRMWInst::Nand &&
                                update->getOperation() <= AtomicRMWInst::UMin));
}

} // namespace

llvm::Error legalize_atomics(compilation& work) {
  for (llvm::Instruction* access : all_of_kind(work.kernel())) {
    if (!access->isAtomic() || llvm::isa<llvm::FenceInst>(access)) {
      continue;
    }
    const std::uint64_t size =
        work.module->getDataLayout().getTypeSizeInBits(accessed_type(*access));
    if (size != 32 && size != 64) {
      return unsupported_kernel("it has an atomic operation on " + llvm::Twine(size) +
                                " bits, and the device has them on 32 and 64 bits");
    }
    if (!has_own_instruction(*access)) {
      access_as_integer(*access, llvm::IntegerType::get(work.context, size));
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
