// Makes the choices that LLVM's maths leaves open, which would otherwise depend on what is known.
#include "jit/kernel_ir.hpp"
#include "jit/math/library.hpp"
#include "jit/math/math.hpp"
#include "jit/math/table.hpp"
#include "jit/targets/targets.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

using llvm::Value;

llvm::SmallVector<llvm::CallInst*> calls_of(llvm::Module& module, llvm::Intrinsic::ID id) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() == id) {
      calls.append(math::direct_calls(function));
    }
  }
  return calls;
}

bool may_get_both_zeros(llvm::CallInst& call) {
  const auto zeros_of = [&](unsigned index) {
    return llvm::computeKnownFPClass(call.getArgOperand(index), call.getDataLayout(), llvm::fcZero)
               .KnownFPClasses &
           llvm::fcZero;
  };
  const llvm::FPClassTest first = zeros_of(0);
  const llvm::FPClassTest second = zeros_of(1);
  return !call.hasNoSignedZeros() && first != llvm::fcNone && second != llvm::fcNone &&
         (first | second) == llvm::fcZero;
}

Value* with_ordered_zeros(llvm::CallInst& call, bool is_maximum) {
  llvm::IRBuilder<> builder(&call);
  Value* x = call.getArgOperand(0);
  Value* y = call.getArgOperand(1);
  if (const auto* limit = llvm::dyn_cast<llvm::Constant>(y); limit && limit->isNullValue()) {
    return builder.CreateSelect(
        is_maximum ? builder.CreateFCmpOGT(x, y) : builder.CreateFCmpOLE(x, y), x, y);
  }
  // Equal numbers differ at most in the sign of a zero.
  llvm::Type* bits =
      x->getType()->getWithNewType(builder.getIntNTy(x->getType()->getScalarSizeInBits()));
  Value* first = builder.CreateBitCast(x, bits);
  Value* second = builder.CreateBitCast(y, bits);
  Value* tie = builder.CreateBitCast(is_maximum ? builder.CreateAnd(first, second)
                                                : builder.CreateOr(first, second),
                                     x->getType());
  Value* are_equal = builder.CreateFCmpOEQ(x, y);
  return builder.CreateSelect(are_equal, tie, builder.Insert(call.clone()));
}

/// Under fast maths the optimiser is to stay free.
bool may_only_contract(const Value* value) {
  const auto* operation = llvm::dyn_cast<llvm::FPMathOperator>(value);
  return operation != nullptr && operation->hasAllowContract() && !operation->hasAllowReassoc();
}

/// Turns each sum that uses the product into a fused one, if that leaves the product unused.
void contract(llvm::BinaryOperator& product) {
  const auto is_sum = [&](const llvm::User* user) {
    const unsigned opcode = llvm::cast<llvm::Instruction>(user)->getOpcode();
    return (opcode == llvm::Instruction::FAdd || opcode == llvm::Instruction::FSub) &&
           may_only_contract(user) && user->getOperand(0) != user->getOperand(1);
  };
  if (!llvm::all_of(product.users(), is_sum)) {
    return;
  }
  for (llvm::User* user : llvm::to_vector(product.users())) {
    auto* sum = llvm::cast<llvm::Instruction>(user);
    llvm::IRBuilder<> builder(sum);
    const bool is_first = sum->getOperand(0) == &product;
    Value* factor = product.getOperand(0);
    Value* term = sum->getOperand(is_first ? 1 : 0);
    if (sum->getOpcode() == llvm::Instruction::FSub) {
      Value*& negated = is_first ? term : factor;
      negated = builder.CreateFNeg(negated);
    }
    replace_call(sum, builder.CreateIntrinsic(llvm::Intrinsic::fma, sum->getType(),
                                              {factor, product.getOperand(1), term}));
  }
  product.eraseFromParent();
}

} // namespace

void math::settle_free_contraction(llvm::Function& kernel, const program::target& target) {
  auto products = all_of_kind<llvm::BinaryOperator>(kernel);
  llvm::erase_if(products, [](const llvm::BinaryOperator* operation) {
    return operation->getOpcode() != llvm::Instruction::FMul || !may_only_contract(operation);
  });
  if (hooks_for(target).has_fused_multiply_add(target)) {
    llvm::for_each(llvm::make_pointee_range(products), contract);
  }
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (may_only_contract(&instruction)) {
      instruction.setHasAllowContract(false);
    }
  }
}

void math::settle_contraction(llvm::Module& module, const program::target& target) {
  const bool fuses = hooks_for(target).has_fused_multiply_add(target);
  for (llvm::CallInst* call : calls_of(module, llvm::Intrinsic::fmuladd)) {
    llvm::IRBuilder<> builder(call);
    builder.setFastMathFlags(call->getFastMathFlags());
    const llvm::SmallVector<Value*> terms(call->args());
    replace_call(call,
                 fuses ? builder.CreateIntrinsic(llvm::Intrinsic::fma, call->getType(), terms, call)
                       : builder.CreateFAdd(builder.CreateFMul(terms[0], terms[1]), terms[2]));
  }
}

llvm::Error order_zeros(compilation& work) {
  for (const llvm::Intrinsic::ID id : {llvm::Intrinsic::minnum, llvm::Intrinsic::maxnum}) {
    for (llvm::CallInst* call : calls_of(*work.module, id)) {
      if (may_get_both_zeros(*call)) {
        replace_call(call, with_ordered_zeros(*call, id == llvm::Intrinsic::maxnum));
      }
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
