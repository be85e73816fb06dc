// Makes negation, fabs and copysign change only the sign bit, wherever a NaN's bits can be seen.
//
// PTX leaves open which NaN `neg` and `abs` give. NVIDIA's ptxas makes them part of a select, which
// keeps the other bits, or an addition, which does not, so the result would depend on what has been
// folded. They stay where only arithmetic reads them, since there they cost no instruction.
#include "jit/kernel_ir.hpp"
#include "jit/targets/ptx/ptx.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;

bool calls(const Value* value, llvm::Intrinsic::ID id) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && call->getIntrinsicID() == id;
}

bool sets_sign(const Value* value) {
  return llvm::isa<llvm::UnaryOperator>(value) || calls(value, llvm::Intrinsic::fabs) ||
         calls(value, llvm::Intrinsic::copysign);
}

/// Whether the operand's bits go on into the user's result, and do nothing else.
bool passes_on(const llvm::Use& use) {
  return (sets_sign(use.getUser()) && use.getOperandNo() == 0) ||
         llvm::isa<llvm::SelectInst, llvm::PHINode, llvm::FreezeInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(use.getUser());
}

/// A conversion to another precision is no arithmetic here, since it keeps a NaN's bits.
bool feeds_arithmetic(const llvm::Use& use) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(use.getUser())) {
    return !sets_sign(call) && call->doesNotAccessMemory() && call->getType() == use->getType();
  }
  return llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(
      use.getUser());
}

/// The uses through which a floating-point value's bits reach something other than arithmetic.
llvm::SetVector<llvm::Use*> exposing_uses(llvm::Function& function) {
  llvm::SetVector<llvm::Use*> uses;
  const auto add_operands = [&](llvm::User& user, auto is_wanted) {
    for (llvm::Use& use : user.operands()) {
      if (use->getType()->isFPOrFPVectorTy() && is_wanted(use)) {
        uses.insert(&use);
      }
    }
  };
  for (Instruction* instruction : all_of_kind(function)) {
    add_operands(*instruction,
                 [](const llvm::Use& use) { return !passes_on(use) && !feeds_arithmetic(use); });
  }
  for (std::size_t next = 0; next < uses.size(); ++next) {
    if (auto* source = llvm::dyn_cast<Instruction>(uses[next]->get())) {
      add_operands(*source, passes_on);
    }
  }
  return uses;
}

/// Without the assembly, LLVM's back end would turn the integer operations into `neg` and `abs`.
Value* opaque_bits(llvm::IRBuilderBase& builder, Value* number) {
  const unsigned width = number->getType()->getScalarSizeInBits();
  llvm::Type* bits = builder.getIntNTy(width);
  const char* wide_registers = width == 32 ? "=r,r" : "=l,l";
  llvm::CallInst* copy =
      builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(bits, bits, false),
                                              "mov.b" + std::to_string(width) + " $0, $1;",
                                              width == 16 ? "=h,h" : wide_registers, false),
                         builder.CreateBitCast(number, bits));
  copy->setDoesNotAccessMemory();
  return copy;
}

Value* compute_lane(llvm::IRBuilderBase& builder, Instruction& operation, unsigned lane) {
  const auto operand = [&](unsigned index) {
    Value* whole = operation.getOperand(index);
    return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, lane) : whole;
  };
  Value* bits = opaque_bits(builder, operand(0));
  const auto sign = llvm::APInt::getSignMask(bits->getType()->getIntegerBitWidth());
  bits = llvm::isa<llvm::UnaryOperator>(operation) ? builder.CreateXor(bits, sign)
                                                   : builder.CreateAnd(bits, ~sign);
  if (calls(&operation, llvm::Intrinsic::copysign)) {
    Value* source = builder.CreateBitCast(operand(1), bits->getType());
    bits = builder.CreateOr(bits, builder.CreateAnd(source, sign));
  }
  return builder.CreateBitCast(bits, operation.getType()->getScalarType());
}

Value* compute_with_integers(Instruction& operation) {
  llvm::IRBuilder<> builder(&operation);
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(operation.getType());
  if (vector == nullptr) {
    return compute_lane(builder, operation, 0);
  }
  Value* result = llvm::PoisonValue::get(vector);
  for (const unsigned lane : llvm::seq(vector->getNumElements())) {
    result = builder.CreateInsertElement(result, compute_lane(builder, operation, lane), lane);
  }
  return result;
}

/// Those that may get a NaN, each after its operands.
llvm::SmallVector<Instruction*> sign_operations(llvm::Function& function) {
  llvm::SmallVector<Instruction*> operations;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    llvm::copy_if(llvm::make_pointer_range(*block), std::back_inserter(operations),
                  [](Instruction* each) { return sets_sign(each) && !each->hasNoNaNs(); });
  }
  return operations;
}

} // namespace

llvm::Error lower_ptx_signs(compilation& work) {
  for (llvm::Function& function : *work.module) {
    if (function.isDeclaration()) {
      continue;
    }
    const llvm::SetVector<llvm::Use*> exposing = exposing_uses(function);
    const auto is_exposing = [&](llvm::Use& use) { return exposing.contains(&use); };
    // An operand is rewritten before its user, which then copies the exact form.
    for (Instruction* operation : sign_operations(function)) {
      if (llvm::any_of(operation->uses(), is_exposing)) {
        operation->replaceUsesWithIf(compute_with_integers(*operation), is_exposing);
      }
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
