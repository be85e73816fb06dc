// Runs a hierarchical kernel on all of a group's work-items.
//
// Each runs the code of the group's scope, and so has its own copy of what that computes. What it
// would change outside itself, the first work-item alone changes, between barriers. A variable that
// a work-item's scope may write moves to local memory.
#include "jit/kernel_ir.hpp"
#include "jit/language/language.hpp"
#include "jit/passes.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit {
namespace {

constexpr llvm::StringLiteral enter = "__kiln_device_enter_items";
constexpr llvm::StringLiteral leave = "__kiln_device_leave_items";

using instruction_set = llvm::DenseSet<const llvm::Instruction*>;

llvm::StringRef callee_of(const llvm::Instruction& step) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&step);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

/// The instructions of the group's scope. None if the two scopes share code, other than a failure.
std::optional<instruction_set> find_group_scope(llvm::Function& kernel) {
  instruction_set found;
  llvm::DenseMap<const llvm::BasicBlock*, bool> starts_in_group{{&kernel.getEntryBlock(), true}};
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
    bool is_in_group = starts_in_group.at(block);
    for (const llvm::Instruction& step : *block) {
      if (is_in_group) {
        found.insert(&step);
      }
      if (const llvm::StringRef name = callee_of(step); name == enter || name == leave) {
        if (is_in_group != (name == enter)) {
          return std::nullopt;
        }
        is_in_group = !is_in_group;
      }
    }
    for (const llvm::BasicBlock* next : llvm::successors(block)) {
      if (starts_in_group.try_emplace(next, is_in_group).first->second != is_in_group &&
          callee_of(*next->getFirstNonPHI()) != "kiln.fail") {
        return std::nullopt;
      }
    }
  }
  return found;
}

/// Such code takes a hierarchical group to be one work-item. A stream orders its output by that.
bool uses_the_devices_group(const llvm::Instruction& step) {
  llvm::StringRef name = callee_of(step);
  return name.consume_front("__kiln_device_") &&
         (name == "global_id" || name == "local_id" || name == "local_size" || name == "barrier" ||
          name.starts_with("sub_group_"));
}

/// Whether `test` holds for any use of the address, or of one at an offset from it.
bool any_use(const llvm::Value& address, llvm::function_ref<bool(const llvm::Use&)> test) {
  return llvm::any_of(address.uses(), [&](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    return llvm::isa<llvm::GetElementPtrInst>(user) ? any_use(*user, test)
                                                    : !user->isLifetimeStartOrEnd() && test(use);
  });
}

/// Whether a work-item's scope may write the variable, through this use or a copy of the address.
bool lets_items_write(const llvm::Use& use, const instruction_set& group_scope) {
  const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
  const bool is_bulk = llvm::isa<llvm::MemIntrinsic>(user);
  const bool writes = use.getOperandNo() == (is_bulk ? 0 : 1);
  if (user->isVolatile() || user->isAtomic()) {
    return true;
  }
  if (is_bulk || llvm::isa<llvm::LoadInst>(user)) {
    return writes && !group_scope.contains(user);
  }
  return !llvm::isa<llvm::StoreInst>(user) || !writes || !group_scope.contains(user);
}

llvm::Value* local_object(llvm::IRBuilder<>& builder, std::uint64_t bytes, llvm::Align alignment) {
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                "__kiln_device_local_object", builder.getPtrTy(),
                                builder.getInt64Ty(), builder.getInt64Ty()),
                            {builder.getInt64(bytes), builder.getInt64(alignment.value())});
}

class spreader {
public:
  explicit spreader(compilation& work) : work_(work), kernel_(work.kernel()) {}

  /// False if it cannot be done, which leaves the kernel of no use.
  bool run() {
    if (llvm::any_of(llvm::instructions(kernel_), uses_the_devices_group) ||
        calls_to(work_, enter).empty() || !share_variables()) {
      return false;
    }
    barrier_ = work_.module->getOrInsertFunction("__kiln_device_barrier",
                                                 llvm::Type::getVoidTy(work_.context));
    llvm::cast<llvm::Function>(barrier_.getCallee())->setConvergent();
    for (llvm::Instruction* step : all_of_kind(kernel_)) {
      if (group_scope_->contains(step) && is_seen_by_others(*step)) {
        leave_to_first_item(*step);
      }
    }
    lower_calls(work_, enter, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      return may_follow_an_access(call) ? builder.CreateCall(barrier_) : nullptr;
    });
    lower_calls(work_, leave, [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
      return ends_the_kernel(call) ? nullptr : builder.CreateCall(barrier_);
    });
    lower_calls(work_, "__kiln_device_item_id",
                [&](llvm::IRBuilder<>& builder, llvm::CallInst& call) {
                  return work_item_id(work_, builder, "local_id", constant_argument(call, 0));
                });
    return true;
  }

private:
  /// The work-items reach the group's variables through closures. Each variable is pinned in memory
  /// until it is seen that they only read it, and promoting it then shows what they do with more.
  bool share_variables() {
    group_scope_ = find_group_scope(kernel_);
    if (!group_scope_) {
      return false;
    }
    llvm::IRBuilder<> builder(work_.context);
    const llvm::FunctionCallee pin =
        work_.module->getOrInsertFunction("kiln.pin", builder.getVoidTy(), builder.getPtrTy());
    for (llvm::AllocaInst* variable : all_of_kind<llvm::AllocaInst>(kernel_)) {
      if (!variable->isStaticAlloca()) {
        return false;
      }
      if (any_use(*variable, [&](const llvm::Use& use) {
            return group_scope_->contains(llvm::cast<llvm::Instruction>(use.getUser()));
          })) {
        llvm::IRBuilder<>(kernel_start(work_)).CreateCall(pin, variable);
      }
    }
    for (llvm::CallInst* call : calls_to(work_, enter)) {
      call->setArgOperand(0, llvm::ConstantPointerNull::get(builder.getPtrTy()));
    }
    while (unpin_those_only_read()) {
      promote_variables(kernel_);
      group_scope_ = find_group_scope(kernel_);
      if (!group_scope_) {
        return false;
      }
    }
    return llvm::all_of(calls_to(work_, "kiln.pin"),
                        [&](llvm::CallInst* call) { return move_to_local_memory(*call); });
  }

  bool unpin_those_only_read() {
    bool has_unpinned = false;
    for (llvm::CallInst* pin : calls_to(work_, "kiln.pin")) {
      if (!any_use(*pin->getArgOperand(0), [&](const llvm::Use& use) {
            return use.getUser() != pin && lets_items_write(use, *group_scope_);
          })) {
        pin->eraseFromParent();
        has_unpinned = true;
      }
    }
    return has_unpinned;
  }

  bool move_to_local_memory(llvm::CallInst& pin) {
    auto* variable = llvm::cast<llvm::AllocaInst>(pin.getArgOperand(0));
    pin.eraseFromParent();
    for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
      if (auto* step = llvm::cast<llvm::Instruction>(user); step->isLifetimeStartOrEnd()) {
        step->eraseFromParent();
      }
    }
    const llvm::Align alignment = variable->getAlign();
    llvm::IRBuilder<> builder(kernel_start(work_));
    replace_call(variable, local_object(builder, *variable->getAllocationSize(layout_), alignment));
    return alignment <= abi::local_memory_alignment;
  }

  /// Whether it writes outside the work-item, or is a load that could give each another value.
  static bool is_seen_by_others(const llvm::Instruction& step) {
    const llvm::StringRef name = callee_of(step);
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&step);
    if (!step.mayWriteToMemory() || llvm::isa<llvm::FenceInst>(step) || name == "kiln.fail" ||
        name.starts_with("__kiln_device_") ||
        (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic())) {
      return false;
    }
    const auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&step);
    return !is_private(bulk != nullptr ? bulk->getDest() : llvm::getLoadStorePointerOperand(&step));
  }

  static bool is_private(const llvm::Value* pointer) {
    return pointer != nullptr && llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0));
  }

  void leave_to_first_item(llvm::Instruction& step) {
    llvm::IRBuilder<> builder(&step);
    llvm::Value* result = step.use_empty()
                              ? nullptr
                              : local_object(builder, layout_.getTypeAllocSize(step.getType()),
                                             layout_.getABITypeAlign(step.getType()));
    builder.CreateCall(barrier_);
    llvm::Value* ids = builder.getInt64(0);
    for (int axis = 0; axis < work_.job.dimensions; ++axis) {
      ids = builder.CreateOr(work_item_id(work_, builder, "local_id", axis), ids);
    }
    llvm::Instruction* alone =
        llvm::SplitBlockAndInsertIfThen(builder.CreateIsNull(ids), &step, false);
    builder.SetInsertPoint(step.getNextNode());
    step.moveBefore(alone);
    builder.CreateCall(barrier_);
    if (result != nullptr) {
      step.replaceAllUsesWith(builder.CreateLoad(step.getType(), result));
      llvm::IRBuilder<>(alone).CreateStore(&step, result);
    }
  }

  /// Only the straight code at the kernel's start is looked at.
  bool may_follow_an_access(const llvm::Instruction& place) const {
    for (const llvm::Instruction* step = &place;;) {
      const llvm::BasicBlock* block = step->getParent();
      if (step == &block->front() && block->getSinglePredecessor() == nullptr) {
        return !block->isEntryBlock();
      }
      step = step == &block->front() ? &block->getSinglePredecessor()->back() : step->getPrevNode();
      const llvm::Value* pointer = llvm::getLoadStorePointerOperand(step);
      if (step->mayReadOrWriteMemory() && !step->isLifetimeStartOrEnd() && !is_private(pointer) &&
          (pointer == nullptr || !llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(pointer)))) {
        return true;
      }
    }
  }

  static bool ends_the_kernel(const llvm::Instruction& place) {
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
    for (const llvm::Instruction* step = place.getNextNode(); !llvm::isa<llvm::ReturnInst>(step);) {
      const llvm::BasicBlock* next = step->getParent()->getSingleSuccessor();
      if (step->isTerminator() ? next == nullptr || !seen.insert(next).second
                               : step->mayReadOrWriteMemory() && !step->isLifetimeStartOrEnd()) {
        return false;
      }
      step = step->isTerminator() ? &next->front() : step->getNextNode();
    }
    return true;
  }

  compilation& work_;
  llvm::Function& kernel_;
  const llvm::DataLayout& layout_ = work_.module->getDataLayout();
  std::optional<instruction_set> group_scope_;
  llvm::FunctionCallee barrier_;
};

} // namespace

llvm::Error spread_work_items(compilation& work) {
  if (!work.job.geometry.spreads_items) {
    return llvm::Error::success();
  }
  llvm::Function& kernel = work.kernel();
  llvm::removeUnreachableBlocks(kernel);
  if (!spreader(work).run()) {
    work.artifact.needs_collapsed_groups = true;
    work.artifact.remarks = "each hierarchical group must run as one work-item";
    llvm::changeToUnreachable(&kernel.getEntryBlock().front());
    llvm::ReplaceInstWithInst(&kernel.getEntryBlock().back(),
                              llvm::ReturnInst::Create(work.context));
    llvm::removeUnreachableBlocks(kernel);
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
