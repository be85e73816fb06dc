// Decides the tests for a huge number that a bound on its magnitude settles.
#include "jit/targets/cpu/magnitudes.hpp"

#include "jit/kernel_ir.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr double unbounded = std::numeric_limits<double>::infinity();

double magnitude_of(const APFloat& number) { return std::abs(number.convertToDouble()); }

double largest_magnitude(Value* value, unsigned depth);

/// Of the result before it is rounded.
double largest_exact_magnitude(Instruction& operation, unsigned depth) {
  const auto of = [&](unsigned index) {
    return largest_magnitude(operation.getOperand(index), depth - 1);
  };
  const DataLayout& layout = operation.getDataLayout();
  const APFloat* divisor = nullptr;
  switch (operation.getOpcode()) {
  case Instruction::SIToFP:
    return std::exp2(ComputeMaxSignificantBits(operation.getOperand(0), layout) - 1);
  case Instruction::UIToFP:
    return std::exp2(computeKnownBits(operation.getOperand(0), layout).countMaxActiveBits());
  case Instruction::FNeg:
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return of(0);
  case Instruction::FAdd:
  case Instruction::FSub:
    return of(0) + of(1);
  case Instruction::FMul:
    return of(0) * of(1);
  case Instruction::FDiv:
    return match(operation.getOperand(1), m_APFloat(divisor)) && divisor->isNormal()
               ? of(0) / magnitude_of(*divisor)
               : unbounded;
  default:
    return match(&operation, m_FAbs(m_Value()))               ? of(0)
           : match(&operation, m_Intrinsic<Intrinsic::fma>()) ? of(0) * of(1) + of(2)
                                                              : unbounded;
  }
}

double largest_magnitude(Value* value, unsigned depth) {
  const Type* type = value->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) {
    return unbounded;
  }
  if (const auto* constant = dyn_cast<ConstantFP>(value)) {
    return magnitude_of(constant->getValueAPF());
  }
  auto* operation = dyn_cast<Instruction>(value);
  if (operation == nullptr || depth == 0) {
    return unbounded;
  }
  // More than rounding, or an estimate under fast maths, can add.
  constexpr double margin = 1.01;
  const double bound = largest_exact_magnitude(*operation, depth) * margin +
                       magnitude_of(APFloat::getSmallestNormalized(type->getFltSemantics()));
  return bound <= magnitude_of(APFloat::getLargest(type->getFltSemantics())) ? bound : unbounded;
}

bool is_never_true(const FCmpInst& test) {
  constexpr unsigned longest_formula = 7;
  auto* limit = dyn_cast<ConstantFP>(test.getOperand(1));
  return limit != nullptr &&
         test.getPredicate() == (limit->isNegative() ? FCmpInst::FCMP_OLT : FCmpInst::FCMP_OGT) &&
         largest_magnitude(test.getOperand(0), longest_formula) < largest_magnitude(limit, 0);
}

} // namespace

void settle_magnitude_tests(Function& function) {
  auto tests = all_of_kind<FCmpInst>(function);
  erase_if(tests, [](const FCmpInst* test) { return !is_never_true(*test); });
  if (tests.empty()) {
    return;
  }
  for (FCmpInst* test : tests) {
    test->replaceAllUsesWith(ConstantInt::getFalse(test->getType()));
    test->eraseFromParent();
  }
  removeUnreachableBlocks(function); // It also folds the branches.
  for (BasicBlock& block : make_early_inc_range(function)) {
    MergeBlockIntoPredecessor(&block);
  }
}

} // namespace kiln::jit::cpu
