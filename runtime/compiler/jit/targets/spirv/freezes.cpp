// Removes `freeze`, which SPIR-V lacks, without letting poison past the place where it stood.
//
// The driver reads SPIR-V back into LLVM and optimises it. So each value that a freeze depends on
// is computed in a way that gives no poison.
#include "jit/targets/spirv/spirv.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace kiln::jit {
namespace {

using llvm::Instruction;

/// Changes only results that were undefined.
void make_total(Instruction& instruction) {
  instruction.dropPoisonGeneratingAnnotations();
  for (llvm::Use& operand : instruction.operands()) {
    if (llvm::isa<llvm::UndefValue>(operand)) {
      operand = llvm::Constant::getNullValue(operand->getType());
    }
  }
  llvm::IRBuilder<> builder(&instruction);
  const unsigned bits = instruction.getType()->getScalarSizeInBits();
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (instruction.isShift()) {
    instruction.setOperand(1, builder.CreateAnd(instruction.getOperand(1), bits - 1));
  } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    llvm::Value* number = instruction.getOperand(0);
    const auto constant = [&](double value) {
      return llvm::ConstantFP::get(number->getType(), value);
    };
    const bool is_signed = llvm::isa<llvm::FPToSIInst>(instruction);
    const double end = std::ldexp(1.0, static_cast<int>(bits) - (is_signed ? 1 : 0));
    // All that is too low becomes the lowest, which is also right for what truncates to it.
    llvm::Value* lowest = constant(is_signed ? -end : 0);
    llvm::Value* fits = builder.CreateAnd(builder.CreateFCmpOGE(number, lowest),
                                          builder.CreateFCmpOLT(number, constant(end)));
    instruction.setOperand(0, builder.CreateSelect(fits, number, lowest));
  } else if (call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::ctlz ||
                                 call->getIntrinsicID() == llvm::Intrinsic::cttz)) {
    instruction.setOperand(1, builder.getFalse());
  }
}

} // namespace

llvm::Error remove_freezes(compilation& work) {
  const auto freezes = all_of_kind<llvm::FreezeInst>(work.kernel());
  llvm::SetVector<Instruction*> sources(freezes.begin(), freezes.end());
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (llvm::Value* operand : sources[next]->operand_values()) {
      auto* source = llvm::dyn_cast<Instruction>(operand);
      if (source != nullptr && !source->mayReadOrWriteMemory()) {
        sources.insert(source);
      }
    }
  }
  for (Instruction* source : sources) {
    make_total(*source);
  }
  for (llvm::FreezeInst* freeze : freezes) {
    replace_call(freeze, freeze->getOperand(0));
  }
  return llvm::Error::success();
}

} // namespace kiln::jit
