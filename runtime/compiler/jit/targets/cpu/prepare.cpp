// Removes hints, vectors of the kernel's own, and control flow that has no order.
#include "jit/targets/cpu/prepare.hpp"

#include "jit/passes.hpp"
#include "jit/targets/cpu/item_function.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

void merge_exits(Function& function) {
  SmallVector<BasicBlock*> exits;
  for (BasicBlock& block : function) {
    if (succ_empty(&block)) {
      exits.push_back(&block);
    }
  }
  if (exits.size() == 1 && isa<ReturnInst>(exits.front()->getTerminator())) {
    return;
  }
  auto* exit = BasicBlock::Create(function.getContext(), "exit", &function);
  ReturnInst::Create(function.getContext(), exit);
  for (BasicBlock* block : exits) {
    ReplaceInstWithInst(block->getTerminator(), BranchInst::Create(exit));
  }
}

/// Whether a loop reads and writes one address in every iteration, as for `sum[i] += term`.
bool keeps_variable_in_memory(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  return any_of(instructions(kernel), [&](const Instruction& each) {
    const auto* store = dyn_cast<StoreInst>(&each);
    const Loop* loop = loops[each.getParent()];
    if (store == nullptr || loop == nullptr || !loop->isLoopInvariant(store->getPointerOperand())) {
      return false;
    }
    return any_of(store->getPointerOperand()->users(), [&](const User* other) {
      const auto* load = dyn_cast<LoadInst>(other);
      return load != nullptr && load->isSimple() && loop->contains(load);
    });
  });
}

} // namespace

Error carry_stored_values(compilation& work) {
  // GVN's time grows faster than a kernel's size.
  constexpr unsigned most_instructions = 2000;
  Function& kernel = work.kernel();
  return kernel.getInstructionCount() <= most_instructions && keeps_variable_in_memory(kernel)
             ? run_kernel_passes(work, "loop-mssa(licm<no-allowspeculation>),gvn<no-pre>")
             : Error::success();
}

void remove_hints(Function& kernel) {
  const bool has_local_scopes = any_of(instructions(kernel), [](const Instruction& each) {
    return isa<NoAliasScopeDeclInst>(each);
  });
  // Memory may hold another type after a barrier, which is about to become no instruction at all.
  const bool forgets_types = !find_collectives(kernel).empty();
  for (Instruction& instruction : make_early_inc_range(instructions(kernel))) {
    if (forgets_types) {
      instruction.setMetadata(LLVMContext::MD_tbaa, nullptr);
    }
    if (has_local_scopes) {
      instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
      instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
    }
    const auto* hint = dyn_cast<IntrinsicInst>(&instruction);
    if (hint != nullptr && hint->isAssumeLikeIntrinsic() && hint->use_empty()) {
      instruction.eraseFromParent();
    }
  }
}

void remove_lone_collectives(Function& kernel, bool is_alone_in_group, unsigned sub_group_size) {
  for (CallInst* call : find_collectives(kernel)) {
    if (is_alone_in_group || (sub_group_size == 1 && collective_of(*call) != collective::barrier)) {
      if (!call->use_empty()) {
        call->replaceAllUsesWith(
            IRBuilder<>(call).CreateZExt(call->getArgOperand(0), call->getType()));
      }
      call->eraseFromParent();
    }
  }
}

void split_vectors(Function& kernel) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  ScalarizerPass pass;
  pass.setScalarizeLoadStore(true);
  pass.run(kernel, analyses);
}

void move_loads_to_uses(BasicBlock& block) {
  SmallPtrSet<Value*, 16> movable;
  for (Instruction& instruction : block) {
    if (instruction.mayHaveSideEffects()) {
      movable.clear();
      continue;
    }
    for (Value* operand : instruction.operand_values()) {
      if (movable.erase(operand)) {
        cast<Instruction>(operand)->moveBefore(&instruction);
      }
    }
    if (instruction.hasMetadata(LLVMContext::MD_invariant_load) && instruction.hasOneUse()) {
      movable.insert(&instruction);
    }
  }
}

Error normalize_control_flow(compilation& work, StringRef first_passes) {
  if (Error error = run_passes(work, ("function(" + first_passes + ",lower-switch)").str())) {
    return error;
  }
  for (Function& function : *work.module) {
    if (!function.isDeclaration()) {
      merge_exits(function);
    }
  }
  return run_passes(work, "function(fix-irreducible,loop-simplify,lcssa)");
}

} // namespace kiln::jit::cpu
