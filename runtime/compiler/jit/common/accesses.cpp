// Lists a kernel's accesses to memory, and traces each to where its pointer came from.
#include "jit/common/accesses.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {

std::vector<memory_access> memory_accesses(compilation& work) {
  std::vector<memory_access> accesses;
  for (llvm::Instruction& instruction : llvm::instructions(work.kernel())) {
    const auto add = [&](llvm::Value* pointer, llvm::Value* bytes, bool writes) {
      accesses.push_back({&instruction, pointer, bytes, writes});
      llvm::getUnderlyingObjects(pointer, accesses.back().origins, nullptr, 0);
    };
    const auto size_of = [&](const llvm::Value* value) {
      return llvm::ConstantInt::get(
          llvm::Type::getInt64Ty(work.context),
          work.module->getDataLayout().getTypeStoreSize(value->getType()));
    };
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      add(load->getPointerOperand(), size_of(load), false);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      add(store->getPointerOperand(), size_of(store->getValueOperand()), true);
    } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      add(instruction.getOperand(0), size_of(instruction.getOperand(1)), true);
    } else if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(bulk)) {
        add(copy->getRawSource(), copy->getLength(), false);
      }
      add(bulk->getRawDest(), bulk->getLength(), true);
    }
  }
  return accesses;
}

bool accesses_unlisted(const llvm::Instruction& instruction) {
  if (const auto* statement = llvm::dyn_cast<llvm::CallInst>(&instruction);
      statement != nullptr && statement->isInlineAsm()) {
    return !statement->doesNotAccessMemory();
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && !llvm::isa<llvm::MemIntrinsic>(call) &&
         !call->isAssumeLikeIntrinsic() && !call->doesNotAccessMemory() &&
         !call->onlyAccessesInaccessibleMemory() &&
         call->getIntrinsicID() != llvm::Intrinsic::prefetch;
}

std::optional<std::uint32_t> captured_at(const compilation& work, const llvm::Value* origin) {
  const auto* argument = llvm::dyn_cast<llvm::Argument>(origin);
  if (argument == nullptr || argument->getArgNo() >= work.artifact.parameters.size()) {
    return std::nullopt;
  }
  const program::parameter& parameter = work.artifact.parameters[argument->getArgNo()];
  return parameter.source == program::parameter_source::closure ? std::optional(parameter.offset)
                                                                : std::nullopt;
}

bool is_call_to(const llvm::Value* origin, llvm::StringRef function) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(origin);
  return call != nullptr && call->getCalledOperand()->getName() == function;
}

} // namespace kiln::jit
