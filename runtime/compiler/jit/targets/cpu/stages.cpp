// The stages that turn a kernel into native code for the host device.
#include "jit/math/math.hpp"
#include "jit/passes.hpp"
#include "jit/targets/cpu/atomic_extrema.hpp"
#include "jit/targets/cpu/driver.hpp"
#include "jit/targets/cpu/loops.hpp"
#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/masks.hpp"
#include "jit/targets/cpu/pieces.hpp"
#include "jit/targets/cpu/waits.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace cpu {
namespace {

using namespace llvm;

/// Hints hold for one work-item, and would be false of an inactive lane or across a barrier.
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

/// Where sub-groups or groups have one work-item, there is nobody to wait for.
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

/// The lanes belong to work-items, so each element of the kernel's own vectors becomes a value.
void split_vectors(Function& kernel) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  ScalarizerPass pass;
  pass.setScalarizeLoadStore(true);
  pass.run(kernel, analyses);
}

/// LLVM can leave the loads of an unrolled loop piled up at the start of a block. Their values
/// would then seem to fill the registers, and too few lanes would run together.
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

/// Brings every function to the form that `schedule` needs.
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

Error prepare(compilation& work) {
  if (Error error = select_machine(work)) {
    return error;
  }
  Function& kernel = work.kernel();
  remove_hints(kernel);
  const bool is_one_item = choose_item_space(work).is_one_item();
  remove_lone_collectives(kernel, is_one_item, work.artifact.sub_group_size);
  if (is_one_item) {
    return Error::success();
  }
  expand_memory_intrinsics(kernel);
  split_vectors(kernel);
  for_each(kernel, move_loads_to_uses);
  return normalize_control_flow(work, "instsimplify");
}

Error pause_at_waits(compilation& work) {
  const item_space space = choose_item_space(work);
  return space.has_groups && !space.is_one_item() && pause_in_waits(work.kernel())
             ? run_kernel_passes(work, "loop-simplify,lcssa")
             : Error::success();
}

std::string describe(ArrayRef<plan> plans, const item_space& space) {
  if (none_of(plans, [](const plan& each) { return each.careful.has_value(); })) {
    return "scalar: vectors would be slower, mostly by gathers and scatters";
  }
  constexpr std::size_t most_listed = 16;
  std::string text;
  for (const plan& each : plans.take_front(most_listed)) {
    const bundle lanes = each.fast.value_or(each.careful.value_or(bundle{}));
    text += (text.empty() ? "" : ", ") + std::to_string(lanes.width);
    text += lanes.rows > 1 ? "x" + std::to_string(lanes.rows) : "";
  }
  return "vectorised, " + text + (plans.size() > most_listed ? ", ... lanes" : " lanes") +
         (space.axis[0] != 0 ? " along axis " + std::to_string(space.axis[0]) : "");
}

Value* group_size(Function& item) {
  IRBuilder<> builder(&*item.getEntryBlock().getFirstInsertionPt());
  return builder.CreateMul(builder.CreateMul(argument(item, item_argument::size_x),
                                             argument(item, item_argument::size_y)),
                           argument(item, item_argument::size_z));
}

Error build_work_item_loops(compilation& work) {
  item_space space = choose_item_space(work);
  Function& item = make_item_function(work, space);
  const std::string obstacle = reason_for_scalar(work, item, space);
  const bool cuts_sub_groups = !obstacle.empty() && uses_sub_groups(item);
  const bool is_cut = cuts_sub_groups || stops_for_group(item);

  private_memory memory(is_cut ? item_argument::item : item_argument::lane);
  if (Error error = memory.adopt_allocas(item)) {
    return error;
  }
  if (obstacle.empty()) {
    choose_lane_axis(work, item, space);
  }
  if (cuts_sub_groups) {
    exchange_through_memory(item, memory, work.artifact.sub_group_size, group_size(item));
  }
  const region_graph graph = cut_at_barriers(item, memory, cuts_sub_groups);
  std::vector<plan> plans(graph.regions.size());
  if (obstacle.empty()) {
    if (Error error = is_cut ? normalize_control_flow(work, "early-cse,adce,simplifycfg")
                             : Error::success()) {
      return error;
    }
    if (count_if(graph.regions, [](const region& each) { return mark_row_walks(*each.body); }) !=
        0) {
      if (Error error = normalize_control_flow(
              work, "loop-unroll<O1;no-partial;no-runtime;no-peeling;no-upperbound>,simplifycfg")) {
        return error;
      }
    }
    for (auto [chosen, each] : zip(plans, graph.regions)) {
      chosen = each.waits ? plan{} : choose_plan(work, *each.body, space);
    }
  }
  emit_driver(work, space, graph, plans, memory);
  std::string& remarks = work.artifact.remarks;
  remarks += remarks.empty() ? "" : "; ";
  remarks += obstacle.empty() ? describe(plans, space) : "scalar: " + obstacle;
  return Error::success();
}

Error split_function(compilation& work) {
  split_large_function(work.kernel());
  return Error::success();
}

Error split_blocks(compilation& work) {
  for_each(*work.module, split_long_blocks);
  return Error::success();
}

Error simplify(compilation& work) {
  for_each(*work.module, read_extrema_first);
  std::string passes = "sroa,early-cse<memssa>,simplifycfg,adce,loop-mssa(licm,loop-deletion)";
  if (work.kernel().hasFnAttribute(has_scalar_regions)) {
    passes += ",loop-vectorize,slp-vectorizer,early-cse,adce";
  }
  return run_passes(work, "function(" + passes + ",simplifycfg)");
}

constexpr std::array stages{
    stage{"cpu-zeros", order_zeros},     stage{"cpu-prepare", prepare},
    stage{"cpu-waits", pause_at_waits},  stage{"cpu-work-items", build_work_item_loops},
    stage{"cpu-pieces", split_function}, stage{"cpu-simplify", simplify},
    stage{"cpu-masks", widen_masks},     stage{"cpu-math", lower_math_to_host},
    stage{"cpu-blocks", split_blocks},   stage{"cpu-emit", emit_object}};

} // namespace
} // namespace cpu

std::span<const stage> cpu_stages() { return cpu::stages; }

} // namespace kiln::jit
