// Leaves Booleans only in logic. To LLVM they are also numbers, which those of SPIR-V and PTX are
// not.
//
// The SPIR-V translator and LLVM 19's PTX back end take such operations without a word, and get
// some wrong: both make +1.0 of a signed true, which is -1.
#include "jit/targets/opencl/opencl.hpp"

namespace kiln::jit {
namespace {

using llvm::Instruction;
using llvm::Value;

bool is_boolean(const Value* value) { return value->getType()->isIntOrIntVectorTy(1); }

llvm::Type* bytes_like(const Value* value) { return value->getType()->getWithNewBitWidth(8); }

bool reads_as_signed(const Instruction& instruction) {
  const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
  return test != nullptr ? test->isSigned()
                         : llvm::isa<llvm::SIToFPInst, llvm::GetElementPtrInst>(instruction) ||
                               instruction.getOpcode() == Instruction::SDiv ||
                               instruction.getOpcode() == Instruction::SRem;
}

/// Whether a Boolean operand or result of it would be a number.
bool is_numeric(Instruction& instruction) {
  if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
    return test->isRelational() && is_boolean(test->getOperand(0));
  }
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    // A vector of them is stored as bits.
    return !llvm::getLoadStoreType(&instruction)->isVectorTy();
  }
  return (instruction.isBinaryOp() && !instruction.isBitwiseLogicOp()) ||
         (instruction.isCast() &&
          !llvm::isa<llvm::ZExtInst, llvm::SExtInst, llvm::BitCastInst>(instruction)) ||
         llvm::isa<llvm::GetElementPtrInst>(instruction);
}

/// Makes it work on bytes instead.
void widen(Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  for (llvm::Use& operand : instruction.operands()) {
    if (is_boolean(operand)) {
      operand = builder.CreateIntCast(operand, bytes_like(operand), reads_as_signed(instruction));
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
    wider->mutateType(bytes_like(wider));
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
