// Removes from a copied function whatever belongs to the host alone.
#include "outline/normalize.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace kiln::plugin {
namespace {

using llvm::Attribute;

llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

bool is_instrumentation(llvm::StringRef callee) {
  return callee.starts_with("__ubsan_handle_") || callee == "llvm.ubsantrap" ||
         callee.starts_with("llvm.instrprof.") || callee.starts_with("__asan_") ||
         callee.starts_with("__sanitizer_") || callee.starts_with("llvm.dbg.");
}

/// Without this, a handler that does not return would leave its check behind as an assumption.
void bypass(llvm::BasicBlock& handler) {
  for (llvm::BasicBlock* before : llvm::predecessors(&handler)) {
    auto* check = llvm::dyn_cast<llvm::BranchInst>(before->getTerminator());
    if (check != nullptr && check->isConditional()) {
      check->setCondition(
          llvm::ConstantInt::getBool(handler.getContext(), check->getSuccessor(0) != &handler));
    }
  }
}

void promote_locals(llvm::Function& function) {
  llvm::SmallVector<llvm::AllocaInst*> locals;
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && llvm::isAllocaPromotable(local)) {
      locals.push_back(local);
    }
  }
  if (!locals.empty()) {
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(locals, dominators);
  }
}

} // namespace

void fold_on_device(llvm::Function& function, bool on_device) {
  llvm::SmallVector<llvm::Instruction*> questions;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (callee_name(instruction) == "__kiln_on_device") {
      questions.push_back(&instruction);
    }
  }
  for (llvm::Instruction* question : questions) {
    llvm::replaceAndRecursivelySimplify(question,
                                        llvm::ConstantInt::get(question->getType(), on_device));
  }
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (callee_name(instruction) == "__kiln_on_device") {
      instruction.eraseFromParent();
    }
  }
  // This folds the branches too.
  llvm::removeUnreachableBlocks(function);
}

llvm::AttributeList generic_attributes(llvm::LLVMContext& context, llvm::AttributeList attributes) {
  llvm::AttrBuilder kept(context);
  for (const Attribute::AttrKind kind :
       {Attribute::Memory, Attribute::NoReturn, Attribute::NoUnwind, Attribute::WillReturn,
        Attribute::MustProgress, Attribute::Speculatable, Attribute::Convergent, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback}) {
    if (attributes.hasFnAttr(kind)) {
      kept.addAttribute(attributes.getFnAttr(kind));
    }
  }
  return attributes.removeFnAttributes(context).addFnAttributes(context, kept);
}

void allow_unrolling(llvm::Function& function) {
  constexpr unsigned kind = llvm::LLVMContext::MD_loop;
  // A loop with several latches has the same node on each.
  llvm::SmallDenseMap<llvm::MDNode*, llvm::MDNode*> replacements;
  for (llvm::BasicBlock& block : function) {
    if (llvm::MDNode* loop = block.getTerminator()->getMetadata(kind)) {
      llvm::MDNode*& freed = replacements[loop];
      if (freed == nullptr) {
        freed = llvm::makePostTransformationMetadata(function.getContext(), loop,
                                                     {"llvm.loop.unroll.disable"}, {});
      }
      block.getTerminator()->setMetadata(kind, freed);
    }
  }
}

void normalize(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator())) {
      llvm::changeToCall(invoke);
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
      if (is_instrumentation(callee_name(instruction)) && instruction.use_empty()) {
        if (callee_name(instruction).contains("ubsan")) {
          bypass(block);
        }
        instruction.eraseFromParent();
      } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        call->setAttributes(generic_attributes(function.getContext(), call->getAttributes()));
      }
    }
  }
  llvm::EliminateUnreachableBlocks(function);
  promote_locals(function);
  fold_on_device(function, true);
}

} // namespace kiln::plugin
