// Turns a recursive function into a loop over a stack of frames in private memory.
#include "base/text.hpp"
#include "jit/common/call_chain.hpp"
#include "jit/common/failures.hpp"
#include "jit/language/calls.hpp"
#include "jit/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::jit {
namespace {

using llvm::AllocaInst;
using llvm::BasicBlock;
using llvm::CallInst;
using llvm::Function;
using llvm::Instruction;

/// Every work-item has the whole stack, so it is kept small. std::sort needs two frames for each
/// doubling of its input, and fewer than the least depth in practice.
constexpr std::uint64_t stack_bytes = 8192;
constexpr std::uint64_t least_depth = 32;
constexpr std::uint64_t most_depth = 256;

/// Functions that all call each other multiply as they are inlined. Past this they stay recursive.
constexpr std::uint64_t max_instructions = 200'000;

Function* defined_callee(const CallInst& call) {
  Function* callee = call.getCalledFunction();
  return callee != nullptr && !callee->isDeclaration() && !callee->isVarArg() ? callee : nullptr;
}

/// Whether a path from one of `starts` comes to a use of `value` without passing its definition.
bool is_live_into(const Instruction& value, const llvm::SmallPtrSetImpl<BasicBlock*>& starts) {
  llvm::SmallVector<BasicBlock*> pending;
  for (const llvm::Use& use : value.uses()) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    pending.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
  }
  llvm::SmallPtrSet<const BasicBlock*, 16> seen{value.getParent()};
  while (!pending.empty()) {
    if (BasicBlock* block = pending.pop_back_val(); seen.insert(block).second) {
      if (starts.contains(block)) {
        return true;
      }
      llvm::append_range(pending, llvm::predecessors(block));
    }
  }
  return false;
}

/// Rewrites a function whose only recursion is to call itself.
class stack_builder {
public:
  stack_builder(compilation& work, Function& function)
      : work_(work), function_(function), body_(&function.getEntryBlock()),
        builder_(BasicBlock::Create(work.context, "", &function, body_)),
        start_(builder_.CreateBr(body_)) {}

  void build() {
    depth_ = add_variable(builder_.getInt32Ty(), builder_.getInt32(0));
    if (!function_.getReturnType()->isVoidTy()) {
      result_ = add_variable(function_.getReturnType(), nullptr);
    }
    pass_arguments_in_variables();
    split_at_calls();
    // What the frame's own call was, so that a return knows where to go on.
    builder_.SetInsertPoint(body_, body_->begin());
    site_ = builder_.CreateAlloca(builder_.getInt32Ty());
    keep_live_values_in_frame();
    const std::uint64_t limit = depth_limit();
    rewrite_returns();
    for (const auto [index, call] : llvm::enumerate(calls_)) {
      rewrite_call(*call, index, limit);
    }
    stack_variables(limit);
  }

private:
  /// One for all frames.
  AllocaInst* add_variable(llvm::Type* type, llvm::Value* value) {
    builder_.SetInsertPoint(start_->getParent(), start_->getParent()->begin());
    AllocaInst* variable = builder_.CreateAlloca(type);
    shared_.insert(variable);
    if (value != nullptr) {
      builder_.SetInsertPoint(start_);
      builder_.CreateStore(value, variable);
    }
    return variable;
  }

  llvm::Value* load(AllocaInst* variable) {
    return builder_.CreateLoad(variable->getAllocatedType(), variable);
  }

  void pass_arguments_in_variables() {
    for (llvm::Argument& argument : function_.args()) {
      const auto uses = llvm::to_vector(llvm::make_pointer_range(argument.uses()));
      arguments_.push_back(add_variable(argument.getType(), &argument));
      builder_.SetInsertPoint(body_, body_->begin());
      llvm::Value* value = load(arguments_.back());
      if (llvm::Type* type = argument.getParamByValType()) {
        AllocaInst* copy = builder_.CreateAlloca(type);
        copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
        builder_.CreateMemCpy(copy, {}, value, {}, size_of(*copy));
        value = copy;
      }
      for (llvm::Use* use : uses) {
        use->set(value);
      }
      // It speaks of one call, and the body now serves them all.
      argument.removeAttr(llvm::Attribute::NoAlias);
    }
  }

  void split_at_calls() {
    for (CallInst* call : all_of_kind<CallInst>(function_)) {
      if (call->isLifetimeStartOrEnd()) {
        call->eraseFromParent();
      } else if (call->getCalledFunction() == &function_) {
        calls_.push_back(call);
        BasicBlock* rest = call->getParent()->splitBasicBlock(call->getNextNode());
        continuations_.insert(rest);
        if (result_ != nullptr) {
          builder_.SetInsertPoint(rest, rest->begin());
          call->replaceAllUsesWith(load(result_));
        }
      }
    }
  }

  void keep_live_values_in_frame() {
    for (Instruction* value : all_of_kind(function_)) {
      if (!llvm::isa<AllocaInst>(value) && is_live_into(*value, continuations_)) {
        llvm::DemoteRegToStack(*value);
      }
    }
    frame_ = all_of_kind<AllocaInst>(function_);
    llvm::erase_if(frame_, [&](AllocaInst* variable) { return shared_.contains(variable); });
  }

  std::uint64_t size_of(const AllocaInst& variable) const {
    return llvm::alignTo(variable.getAllocationSize(work_.module->getDataLayout())->getFixedValue(),
                         variable.getAlign());
  }

  std::uint64_t depth_limit() const {
    std::uint64_t bytes = 0;
    for (const AllocaInst* variable : frame_) {
      bytes += size_of(*variable);
    }
    return std::clamp(llvm::bit_floor(stack_bytes / bytes), least_depth, most_depth);
  }

  void rewrite_returns() {
    const auto returns = all_of_kind<llvm::ReturnInst>(function_);
    const auto add_block = [&] { return BasicBlock::Create(work_.context, "", &function_); };
    BasicBlock* returned = add_block();
    BasicBlock* resume = add_block();
    BasicBlock* leave = add_block();
    for (llvm::ReturnInst* old : returns) {
      builder_.SetInsertPoint(old);
      if (result_ != nullptr) {
        builder_.CreateStore(old->getReturnValue(), result_);
      }
      builder_.CreateBr(returned);
      old->eraseFromParent();
    }
    builder_.SetInsertPoint(returned);
    llvm::Value* depth = load(depth_);
    builder_.CreateCondBr(builder_.CreateIsNull(depth), leave, resume);
    builder_.SetInsertPoint(leave);
    builder_.CreateRet(result_ != nullptr ? load(result_) : nullptr);
    builder_.SetInsertPoint(resume);
    builder_.CreateStore(builder_.CreateSub(depth, builder_.getInt32(1)), depth_);
    llvm::SwitchInst* branch =
        builder_.CreateSwitch(load(site_), calls_.front()->getParent()->getSingleSuccessor());
    for (unsigned index = 1; index < calls_.size(); ++index) {
      branch->addCase(builder_.getInt32(index), calls_[index]->getParent()->getSingleSuccessor());
    }
  }

  void rewrite_call(CallInst& call, unsigned index, std::uint64_t limit) {
    builder_.SetInsertPoint(&call);
    llvm::Value* deeper = builder_.CreateAdd(load(depth_), builder_.getInt32(1));
    Instruction* overflow = llvm::SplitBlockAndInsertIfThen(
        builder_.CreateICmpEQ(deeper, builder_.getInt32(limit)), &call, true);
    fail_at(work_, *overflow,
            concat("the recursion of '", readable_name(function_.getName()), "' went deeper than ",
                   limit, " calls"));
    builder_.SetInsertPoint(&call);
    for (const auto [variable, value] : llvm::zip(arguments_, call.args())) {
      builder_.CreateStore(value, variable);
    }
    builder_.CreateStore(builder_.getInt32(index), site_);
    builder_.CreateStore(deeper, depth_);
    call.getParent()->getTerminator()->setSuccessor(0, body_);
    call.eraseFromParent();
  }

  void stack_variables(std::uint64_t limit) {
    for (AllocaInst* variable : frame_) {
      auto* element = llvm::ArrayType::get(builder_.getInt8Ty(), size_of(*variable));
      AllocaInst* stack = add_variable(llvm::ArrayType::get(element, limit), nullptr);
      stack->setAlignment(variable->getAlign());
      // A phi may name one predecessor twice, and must have one value for it.
      llvm::DenseMap<Instruction*, llvm::Value*> addresses;
      for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
        auto* place = llvm::cast<Instruction>(use.getUser());
        if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(place)) {
          place = phi->getIncomingBlock(use)->getTerminator();
        }
        llvm::Value*& address = addresses[place];
        if (address == nullptr) {
          builder_.SetInsertPoint(place);
          address = builder_.CreateInBoundsGEP(element, stack, load(depth_));
        }
        use.set(address);
      }
      variable->eraseFromParent();
    }
  }

  compilation& work_;
  Function& function_;
  BasicBlock* body_;
  llvm::IRBuilder<> builder_;
  Instruction* start_;

  AllocaInst* depth_ = nullptr;
  AllocaInst* result_ = nullptr;
  AllocaInst* site_ = nullptr;
  llvm::SmallVector<AllocaInst*> arguments_;
  llvm::SmallPtrSet<AllocaInst*, 8> shared_;
  llvm::SmallVector<AllocaInst*> frame_;
  llvm::SmallVector<CallInst*> calls_;
  llvm::SmallPtrSet<BasicBlock*, 4> continuations_;
};

/// Works from the callees up. Inlining a cycle's other functions into the one through which it is
/// entered leaves a function that calls only itself.
class recursion_remover {
public:
  explicit recursion_remover(compilation& work) : work_(work) {}

  llvm::Error visit(Function& function) {
    if (!visited_.insert(&function).second) {
      return llvm::Error::success();
    }
    active_.insert(&function);
    for (const CallInst* call : all_of_kind<CallInst>(function)) {
      if (Function* callee = defined_callee(*call)) {
        if (llvm::Error error = visit(*callee)) {
          return error;
        }
      }
    }
    inline_where(function, [&](Function& callee) { return reaches_active(callee); });
    llvm::Error error = calls_itself(function) && !refused_.contains(&function)
                            ? add_stack(function)
                            : llvm::Error::success();
    active_.erase(&function);
    return error;
  }

  bool has_changed() const { return !stacked_.empty(); }

private:
  static bool calls_itself(Function& function) {
    return llvm::any_of(all_of_kind<CallInst>(function),
                        [&](const CallInst* call) { return defined_callee(*call) == &function; });
  }

  bool reaches_active(Function& start) const {
    llvm::SmallSetVector<Function*, 16> reached;
    reached.insert(&start);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      if (active_.contains(reached[next])) {
        return true;
      }
      for (const CallInst* call : all_of_kind<CallInst>(*reached[next])) {
        if (Function* callee = defined_callee(*call)) {
          reached.insert(callee);
        }
      }
    }
    return false;
  }

  void inline_where(Function& function, llvm::function_ref<bool(Function&)> is_wanted) {
    std::uint64_t size = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (CallInst* call : all_of_kind<CallInst>(function)) {
        Function* callee = defined_callee(*call);
        if (callee != nullptr && !active_.contains(callee) && !refused_.contains(callee) &&
            is_wanted(*callee)) {
          size += callee->getInstructionCount();
          if (size > max_instructions) {
            refused_.insert(&function);
            return;
          }
          llvm::InlineFunctionInfo info;
          changed |= llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess();
        }
      }
    }
  }

  llvm::Error add_stack(Function& function) {
    // With its helpers inlined, less of the frame has its address taken. A helper with a stack of
    // its own stays a call, or each frame would hold that stack.
    inline_where(function, [&](Function& callee) { return !stacked_.contains(&callee); });
    if (llvm::Error error = run_passes(work_, "function(sroa,simplifycfg)")) {
      return error;
    }
    if (!llvm::all_of(all_of_kind<AllocaInst>(function),
                      std::mem_fn(&AllocaInst::isStaticAlloca))) {
      refused_.insert(&function);
      return llvm::Error::success();
    }
    if (calls_itself(function)) {
      stack_builder(work_, function).build();
    }
    stacked_.insert(&function);
    return llvm::Error::success();
  }

  compilation& work_;
  llvm::SmallPtrSet<const Function*, 16> visited_;
  llvm::SmallPtrSet<const Function*, 16> active_;
  llvm::SmallPtrSet<const Function*, 4> stacked_;
  llvm::SmallPtrSet<const Function*, 4> refused_;
};

} // namespace

llvm::Expected<bool> remove_recursion(compilation& work) {
  recursion_remover remover(work);
  if (llvm::Error error = remover.visit(work.kernel())) {
    return error;
  }
  return remover.has_changed();
}

} // namespace kiln::jit
