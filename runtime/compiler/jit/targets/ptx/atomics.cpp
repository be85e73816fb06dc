// Spells out the ordering and the scope of atomic operations.
#include "base/text.hpp"
#include "jit/common/scopes.hpp"
#include "jit/targets/opencl/opencl.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace kiln::jit {
namespace {

using llvm::AtomicOrdering;

/// Local memory is seen only by its group, for which a far cheaper fence is enough.
void emit_fence(compilation& work, llvm::Instruction* before, AtomicOrdering order,
                bool is_for_group) {
  constexpr unsigned first_with_light_fences = 70;
  llvm::IRBuilder<> builder(before);
  const bool is_for_system = has_system_scope(*work.module);
  if (order == AtomicOrdering::SequentiallyConsistent || is_for_group ||
      ptx_architecture(work.job.target) < first_with_light_fences) {
    builder.CreateIntrinsic(is_for_group    ? llvm::Intrinsic::nvvm_membar_cta
                            : is_for_system ? llvm::Intrinsic::nvvm_membar_sys
                                            : llvm::Intrinsic::nvvm_membar_gl,
                            {}, {});
    return;
  }
  auto* type = llvm::FunctionType::get(builder.getVoidTy(), false);
  builder.CreateCall(llvm::InlineAsm::get(
      type, is_for_system ? "fence.acq_rel.sys;" : "fence.acq_rel.gpu;", "~{memory}", true));
}

/// `atom.sys`, whose `operation` ends with the letter of its type. Returns the old value.
llvm::Value* emit_system_atom(llvm::IRBuilderBase& builder, llvm::StringRef operation,
                              llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> values) {
  llvm::Type* type = values[0]->getType();
  const unsigned bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(type);
  llvm::Type* word = builder.getIntNTy(bits);
  llvm::SmallVector<llvm::Value*> operands{
      builder.CreateAddrSpaceCast(pointer, builder.getPtrTy())};
  llvm::SmallVector<llvm::Type*> types{builder.getPtrTy()};
  const std::string in_register = bits == 32 ? "r" : "l";
  std::string text = concat("atom.sys.", operation.str(), bits, " $0, [$1]");
  std::string constraints = concat('=', in_register, ",l");
  for (llvm::Value* value : values) {
    operands.push_back(builder.CreateBitOrPointerCast(value, word));
    types.push_back(word);
    text += concat(", $", operands.size());
    constraints += ',' + in_register;
  }
  return builder.CreateBitOrPointerCast(
      builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(word, types, false),
                                              text + ';', constraints + ",~{memory}", true),
                         operands),
      type);
}

void swap_in_system(llvm::IRBuilderBase& builder, llvm::Value* pointer, llvm::Value* expected,
                    llvm::Value* wanted, llvm::Value*& succeeded, llvm::Value*& seen) {
  llvm::Type* word = builder.getIntNTy(
      builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(expected->getType()));
  seen = emit_system_atom(builder, "cas.b", pointer, {expected, wanted});
  succeeded = builder.CreateICmpEQ(builder.CreateBitOrPointerCast(seen, word),
                                   builder.CreateBitOrPointerCast(expected, word));
}

/// Empty if PTX has none.
llvm::StringRef instruction_for(llvm::AtomicRMWInst::BinOp operation) {
  using enum llvm::AtomicRMWInst::BinOp;
  static const llvm::SmallDenseMap<unsigned, llvm::StringRef> names{
      {Xchg, "exch.b"}, {Add, "add.u"}, {And, "and.b"},  {Or, "or.b"},    {Xor, "xor.b"},
      {Min, "min.s"},   {Max, "max.s"}, {UMin, "min.u"}, {UMax, "max.u"}, {FAdd, "add.f"}};
  return names.lookup(operation);
}

/// LLVM's own loads and stores have the system's scope, and its updates the GPU's.
void widen_to_system(llvm::Instruction& access) {
  if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access) ||
      access.getDataLayout().getTypeSizeInBits(access.getOperand(1)->getType()) < 32) {
    return;
  }
  llvm::IRBuilder<> builder(&access);
  auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
  if (update == nullptr) {
    llvm::Value* succeeded = nullptr;
    llvm::Value* seen = nullptr;
    swap_in_system(builder, access.getOperand(0), access.getOperand(1), access.getOperand(2),
                   succeeded, seen);
    llvm::Value* pair =
        builder.CreateInsertValue(llvm::PoisonValue::get(access.getType()), seen, 0);
    replace_call(&access, builder.CreateInsertValue(pair, succeeded, 1));
  } else if (const llvm::StringRef name = instruction_for(update->getOperation()); !name.empty()) {
    replace_call(update, emit_system_atom(builder, name, update->getPointerOperand(),
                                          update->getValOperand()));
  } else {
    llvm::expandAtomicRMWToCmpXchg(update, [](llvm::IRBuilderBase& in_loop, llvm::Value* pointer,
                                              llvm::Value* expected, llvm::Value* wanted,
                                              llvm::Align, AtomicOrdering, llvm::SyncScope::ID,
                                              llvm::Value*& succeeded, llvm::Value*& seen) {
      swap_in_system(in_loop, pointer, expected, wanted, succeeded, seen);
    });
  }
}

/// `red` does not wait for the old value. ptxas would choose it itself, but not for the driver's
/// linker, which is how Kiln gets a binary to cache.
void drop_unused_result(llvm::AtomicRMWInst& update, unsigned architecture) {
  constexpr unsigned first_with_double_sums = 60;
  llvm::Value* value = update.getValOperand();
  llvm::Type* type = value->getType();
  const bool subtracts = update.getOperation() == llvm::AtomicRMWInst::Sub;
  const llvm::StringRef name = subtracts ? "add.u" : instruction_for(update.getOperation());
  if (!update.use_empty() || update.getPointerAddressSpace() != global_space || name.empty() ||
      update.getOperation() == llvm::AtomicRMWInst::Xchg ||
      !(type->isIntegerTy(32) || type->isIntegerTy(64) || type->isFloatTy() ||
        (type->isDoubleTy() && architecture >= first_with_double_sums))) {
    return;
  }
  llvm::IRBuilder<> builder(&update);
  const unsigned bits = type->getPrimitiveSizeInBits();
  const char* in_register = type->isFloatTy()    ? "f"
                            : type->isDoubleTy() ? "d"
                            : bits == 32         ? "r"
                                                 : "l";
  auto* signature =
      llvm::FunctionType::get(builder.getVoidTy(), {builder.getInt64Ty(), type}, false);
  builder.CreateCall(llvm::InlineAsm::get(signature,
                                          concat("red.global.", name.str(), bits, " [$0], $1;"),
                                          concat("l,", in_register, ",~{memory}"), true),
                     {builder.CreatePtrToInt(update.getPointerOperand(), builder.getInt64Ty()),
                      subtracts ? builder.CreateNeg(value) : value});
  update.eraseFromParent();
}

/// A fence acquires through what was read before it, and `red` does not count as a read.
bool has_acquiring_fence(compilation& work) {
  return llvm::any_of(all_of_kind<llvm::FenceInst>(work.kernel()),
                      [&](const llvm::FenceInst* fence) {
                        return llvm::isAcquireOrStronger(fence->getOrdering()) &&
                               fence->getSyncScopeID() != llvm::SyncScope::SingleThread;
                      });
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
  constexpr unsigned first_with_scopes = 60;
  const bool has_system_atomics =
      has_system_scope(*work.module) && ptx_architecture(work.job.target) >= first_with_scopes;
  const bool may_acquire_later = has_acquiring_fence(work);
  for (llvm::Instruction* instruction : all_of_kind(work.kernel())) {
    if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(instruction)) {
      if (fence->getSyncScopeID() != llvm::SyncScope::SingleThread) {
        emit_fence(work, instruction, fence->getOrdering(),
                   fence->getSyncScopeID() == group_scope(work.context));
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
      if (!is_local && has_system_atomics) {
        widen_to_system(*instruction);
      } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(instruction);
                 update != nullptr && !may_acquire_later && !llvm::isAcquireOrStronger(order)) {
        drop_unused_result(*update, ptx_architecture(work.job.target));
      }
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
