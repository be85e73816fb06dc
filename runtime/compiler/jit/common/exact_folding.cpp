// Folds values that are known only at a launch, so that no bit of any result changes.
//
// LLVM keeps every result that is a number, but not which NaN it is: it turns x * -1 into a flip of
// the sign and drops x * 1, and its 0 / 0 is not the processor's. So while the kernel is
// simplified, arithmetic sees each operand through a veil, a call that LLVM knows nothing about.
// What has only constant operands and gives a number is evaluated here. In the end the veils go,
// and a constant that a later pass or a driver could misuse is computed at run time instead.
#include "jit/common/exact_folding.hpp"

#include "jit/common/stages.hpp"
#include "jit/kernel_ir.hpp"
#include "jit/math/math.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>

namespace kiln::jit {
namespace {

using llvm::Constant;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral veil_prefix = "kiln.veil.";

bool is_real(const Value* value) { return value->getType()->isFPOrFPVectorTy(); }

bool is_veil(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(veil_prefix);
}

Value* behind_veil(Value* value) {
  while (is_veil(value)) {
    value = llvm::cast<llvm::CallInst>(value)->getArgOperand(0);
  }
  return value;
}

Value* veil(Value* value, Instruction& place) {
  std::string name = veil_prefix.str();
  llvm::raw_string_ostream(name) << *value->getType();
  llvm::FunctionCallee callee =
      place.getModule()->getOrInsertFunction(name, value->getType(), value->getType());
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
  return llvm::IRBuilder<>(&place).CreateCall(callee, value);
}

llvm::SmallVector<llvm::CallInst*> veils_in(llvm::Function& kernel) {
  auto calls = all_of_kind<llvm::CallInst>(kernel);
  llvm::erase_if(calls, std::not_fn(is_veil));
  return calls;
}

llvm::Intrinsic::ID intrinsic_of(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

bool is_math_call(const Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && is_math_function(*callee);
}

/// Whether this computes with numbers, and does not just move their bits. Code that has asked for
/// -ffast-math or -ffp-contract=fast is left to LLVM.
bool is_arithmetic(const Value* value) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  if (instruction == nullptr || (llvm::isa<llvm::FPMathOperator>(instruction) &&
                                 (instruction->hasNoNaNs() || instruction->hasAllowContract()))) {
    return false;
  }
  if (llvm::isa<llvm::UnaryOperator, llvm::BinaryOperator, llvm::IntrinsicInst>(instruction)) {
    return is_real(instruction) && !instruction->mayReadOrWriteMemory();
  }
  return is_math_call(value) ||
         llvm::isa<llvm::FPExtInst, llvm::FPTruncInst, llvm::FPToSIInst, llvm::FPToUIInst>(value);
}

bool sets_variable(const Instruction& step) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&step);
  return store != nullptr &&
         llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
}

/// Whether a floating-point value may be computed, or chosen, from this one. A variable's readers
/// are not followed, so any of them may.
bool leads_to_real(Value* start) {
  llvm::SmallSetVector<Value*, 8> reached;
  reached.insert(start);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    Value* value = reached[next];
    const auto* step = llvm::cast<Instruction>(value);
    if (sets_variable(*step)) {
      return true;
    }
    if (step->mayReadOrWriteMemory() || step->getType()->isPtrOrPtrVectorTy()) {
      continue;
    }
    if (is_real(value)) {
      return true;
    }
    reached.insert(value->user_begin(), value->user_end());
  }
  return false;
}

bool any_element(Constant* value, llvm::function_ref<bool(const llvm::APFloat&)> test) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return llvm::any_of(llvm::seq(vector != nullptr ? vector->getNumElements() : 1), [&](unsigned i) {
    const auto* element = llvm::dyn_cast_or_null<llvm::ConstantFP>(
        vector != nullptr ? value->getAggregateElement(i) : value);
    return element != nullptr && test(element->getValueAPF());
  });
}

bool has_nan(Constant* value) { return any_element(value, std::mem_fn(&llvm::APFloat::isNaN)); }

bool has_only_known_operands(Instruction& operation) {
  return llvm::all_of(operation.operand_values(),
                      [](Value* operand) { return llvm::isa<Constant>(behind_veil(operand)); });
}

/// Null unless every operand is known, and the result is a number that all devices agree on.
Constant* evaluate(Instruction& operation) {
  const bool may_estimate = llvm::isa<llvm::FPMathOperator>(operation) &&
                            (operation.hasAllowReciprocal() || operation.hasApproxFunc());
  if (may_estimate || !has_only_known_operands(operation)) {
    return nullptr;
  }
  const auto operands = llvm::to_vector(llvm::map_range(operation.operand_values(), behind_veil));
  auto* result = llvm::dyn_cast_or_null<Constant>(
      llvm::simplifyInstructionWithOperands(&operation, operands, operation.getDataLayout()));
  const bool is_number = result != nullptr && !llvm::isa<llvm::UndefValue>(result) &&
                         !result->containsUndefOrPoisonElement() && !has_nan(result);
  return is_number ? result : nullptr;
}

bool negates(Value* value) { return llvm::isa<llvm::UnaryOperator>(behind_veil(value)); }

/// The operands that are stored to an array from which the kernel also loads numbers. A later pass
/// may hand them straight to those loads' users.
llvm::SmallVector<llvm::Use*> reloaded_reals(llvm::Function& kernel) {
  const auto array_of = [](Instruction* access) {
    return llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(access));
  };
  llvm::SmallPtrSet<const Value*, 8> read;
  for (llvm::LoadInst* load : all_of_kind<llvm::LoadInst>(kernel)) {
    if (is_real(load)) {
      read.insert(array_of(load));
    }
  }
  llvm::SmallVector<llvm::Use*> stored;
  for (llvm::StoreInst* store : all_of_kind<llvm::StoreInst>(kernel)) {
    if (store->isSimple() && is_real(store->getValueOperand()) && !sets_variable(*store) &&
        read.contains(array_of(store))) {
      stored.push_back(&store->getOperandUse(0));
    }
  }
  return stored;
}

/// One operation on another needs no veil, unless LLVM could move a negation between them.
void veil_operands(llvm::Function& kernel) {
  for (llvm::Use* stored : reloaded_reals(kernel)) {
    if (!llvm::isa<Constant>(stored->get())) {
      stored->set(veil(*stored, *llvm::cast<Instruction>(stored->getUser())));
    }
  }
  for (Instruction* operation : all_of_kind(kernel)) {
    for (llvm::Use& operand : operation->operands()) {
      if (is_arithmetic(operation) && is_real(operand) && !llvm::isa<Constant>(operand) &&
          (!is_arithmetic(operand) || negates(operand) || negates(operation))) {
        operand = veil(operand, *operation);
      }
    }
  }
}

/// Says whether it found any.
bool evaluate_known_operations(llvm::Function& kernel) {
  llvm::SmallVector<llvm::WeakVH> operations;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&kernel)) {
    llvm::copy_if(llvm::make_pointer_range(*block), std::back_inserter(operations), is_arithmetic);
  }
  bool changed = false;
  for (Value* each : operations) {
    auto* operation = llvm::cast_or_null<Instruction>(each);
    if (Constant* result = operation != nullptr ? evaluate(*operation) : nullptr) {
      if (is_real(result)) {
        operation->replaceUsesWithIf(veil(result, *operation),
                                     [](llvm::Use& use) { return is_arithmetic(use.getUser()); });
      }
      llvm::replaceAndRecursivelySimplify(operation, result);
      changed = true;
    }
  }
  return changed;
}

/// A negation can move into a constant, and then no longer flips the sign of a NaN.
bool is_next_to_negation(Instruction& operation) {
  const auto is_negation = [](llvm::User* user) {
    return is_veil(user) ? llvm::any_of(user->users(), negates) : negates(user);
  };
  return llvm::any_of(operation.operand_values(), negates) ||
         llvm::any_of(operation.users(), is_negation);
}

/// Whether knowing the operand would let a compiler give other bits.
bool must_stay_unknown(const llvm::Use& operand, Constant* value) {
  auto& operation = *llvm::cast<Instruction>(operand.getUser());
  if (has_nan(value)) {
    return true;
  }
  if (is_math_call(&operation)) { // A driver would evaluate it in its own way.
    return operand.getOperandNo() == 0 && has_only_known_operands(operation);
  }
  const llvm::Intrinsic::ID intrinsic = intrinsic_of(operation);
  if (intrinsic == llvm::Intrinsic::minnum || intrinsic == llvm::Intrinsic::maxnum) {
    return false;
  }
  if (has_only_known_operands(operation) || is_next_to_negation(operation)) {
    return true;
  }
  const bool multiplies =
      llvm::is_contained({Instruction::FMul, Instruction::FDiv}, operation.getOpcode()) ||
      (intrinsic == llvm::Intrinsic::fma && operand.getOperandNo() < 2);
  return any_element(value, [&](const llvm::APFloat& number) {
    if (multiplies) { // A fused product of -0 would leave just the third operand.
      return llvm::abs(number).isExactlyValue(1) ||
             (intrinsic == llvm::Intrinsic::fma && number.isZero());
    }
    return intrinsic == llvm::Intrinsic::copysign ? number.isNegative() : number.isZero();
  });
}

/// The same bits, which no compiler can know.
Value* disguise(compilation& work, Value* value, Instruction* place) {
  Value* even = launch_value(work, offsetof(program::launch_block, local_bytes));
  llvm::IRBuilder<> builder(place);
  llvm::Type* type = value->getType();
  llvm::Type* bits = builder.getIntNTy(type->getScalarSizeInBits());
  Value* zero = builder.CreateZExtOrTrunc(builder.CreateAnd(even, 1), bits);
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    zero = builder.CreateVectorSplat(vector->getNumElements(), zero);
  }
  return builder.CreateBitCast(
      builder.CreateXor(zero, builder.CreateBitCast(value, zero->getType())), type);
}

bool is_exponent(const llvm::Use& use) {
  return use.getOperandNo() == 1 && is_math_call(use.getUser()) &&
         llvm::cast<llvm::CallInst>(use.getUser())->getCalledOperand()->getName().contains("_pow");
}

void remove_veils(compilation& work) {
  const llvm::SmallVector<llvm::CallInst*> veils = veils_in(work.kernel());
  llvm::SmallVector<std::pair<llvm::Use*, Constant*>> unknown;
  for (llvm::CallInst* call : veils) {
    auto* value = llvm::dyn_cast<Constant>(behind_veil(call));
    for (llvm::Use& use : call->uses()) {
      if (value != nullptr && is_arithmetic(use.getUser()) && must_stay_unknown(use, value)) {
        unknown.emplace_back(&use, value);
      }
    }
  }
  for (llvm::Use* stored : reloaded_reals(work.kernel())) {
    if (auto* value = llvm::dyn_cast<Constant>(behind_veil(*stored)); value && is_veil(*stored)) {
      unknown.emplace_back(stored, value);
    }
  }
  llvm::DenseMap<Constant*, Value*> computed;
  for (const auto& [use, value] : unknown) {
    Value*& made = computed[value];
    made = made != nullptr ? made : disguise(work, value, kernel_start(work));
    use->set(made);
  }
  for (llvm::CallInst* call : veils) {
    replace_call(call, call->getArgOperand(0));
  }
}

} // namespace

void replace_with_known(llvm::LoadInst& load, Constant* value) {
  const auto is_held = [&](llvm::Use& use) {
    return is_real(value) || leads_to_real(use.getUser());
  };
  if (llvm::any_of(load.uses(), is_held)) {
    load.replaceUsesWithIf(veil(value, load), is_held);
  }
  replace_call(&load, value);
}

void disguise_exponents_from(compilation& work, llvm::ArrayRef<llvm::CallInst*> sources) {
  llvm::SetVector<Value*> reached(sources.begin(), sources.end());
  const auto reach_phis = [&](llvm::BasicBlock* block) {
    for (llvm::PHINode& phi : block->phis()) {
      reached.insert(&phi);
    }
  };
  llvm::SmallVector<llvm::Use*> exponents;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (llvm::Use& use : reached[next]->uses()) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (is_exponent(use)) {
        exponents.push_back(&use);
      }
      if (user->isTerminator()) { // A loop's counter is a constant if its end is.
        reach_phis(user->getParent());
        llvm::for_each(llvm::successors(user), reach_phis);
      } else if (!user->mayReadOrWriteMemory()) {
        reached.insert(user);
      }
    }
  }
  for (llvm::Use* use : exponents) {
    use->set(disguise(work, *use, llvm::cast<Instruction>(use->getUser())));
  }
}

bool has_held_values(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& function) {
    return function.getName().starts_with(veil_prefix) && !function.use_empty();
  });
}

llvm::Error fold_exactly(compilation& work, llvm::function_ref<void()> substitute) {
  const llvm::SmallVector<llvm::CallInst*> held = veils_in(work.kernel());
  veil_operands(work.kernel());
  for (llvm::CallInst* call : held) {
    replace_call(call, call->getArgOperand(0));
  }
  substitute();
  evaluate_known_operations(work.kernel());
  // A round decides the branches, and unrolls the loops, that the one before found the numbers for.
  constexpr int max_rounds = 4;
  for (int round = 0; round < max_rounds; ++round) {
    if (llvm::Error error = simplify(work)) {
      return error;
    }
    if (!evaluate_known_operations(work.kernel())) {
      break;
    }
  }
  remove_veils(work);
  return llvm::Error::success();
}

} // namespace kiln::jit
