// Leaves Booleans only in logic. To LLVM they are also numbers, which SPIR-V's are not.
//
// The translator takes many such operations without a word, and gets some wrong: it makes +1 of a
// signed true, which is -1.
#include "jit/targets/spirv/spirv.hpp"

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_boolean(const Value* value) { return value->getType()->isIntegerTy(1); }

bool reads_as_signed(const Instruction& instruction) {
  const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  return test != nullptr ? test->isSigned()
                         : llvm::isa<llvm::SIToFPInst, llvm::GetElementPtrInst>(instruction) ||
                               instruction.getOpcode() == Instruction::SDiv ||
                               instruction.getOpcode() == Instruction::SRem;
}

/// Whether a Boolean operand or result of it would be a number.
bool is_numeric(const Instruction& instruction) {
  if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    return test->isRelational() && is_boolean(test->getOperand(0));
  }
  return (instruction.isBinaryOp() && !instruction.isBitwiseLogicOp()) ||
         (instruction.isCast() && !llvm::isa<llvm::ZExtInst, llvm::SExtInst>(instruction)) ||
         llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::GetElementPtrInst>(instruction);
}

/// Makes it work on bytes instead.
void widen(Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  for (llvm::Use& operand : instruction.operands()) {
    if (is_boolean(operand)) {
      operand = builder.CreateIntCast(operand, builder.getInt8Ty(), reads_as_signed(instruction));
    }
  }
  if (!is_boolean(&instruction) || llvm::isa<llvm::ICmpInst>(instruction)) {
    return;
  }
  Value* byte = nullptr;
  if (llvm::isa<llvm::TruncInst>(instruction)) {
    byte = instruction.getOperand(0);
  } else {
    Instruction* wider = builder.Insert(instruction.clone());
    wider->mutateType(builder.getInt8Ty());
    wider->dropPoisonGeneratingAnnotations();
    byte = wider;
  }
  replace_call(&instruction, builder.CreateIsNotNull(builder.CreateAnd(byte, 1)));
}

} // namespace

llvm::Error legalize_booleans(compilation& work) {
  for (Instruction* instruction : all_of_kind(work.kernel())) {
    if (is_numeric(*instruction)) {
      widen(*instruction);
    }
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
