// Turns a loop that clears a number's lowest bit until none is left into a count of its bits.
//
// LLVM does so only in one shape of the loop, and not for NVIDIA's GPUs.
#include "jit/common/bit_counts.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit {
namespace {

using namespace llvm::PatternMatch;

/// The number, if `block` repeats until it has no bit left and has no other use for it.
llvm::PHINode* number_cleared_by(llvm::BasicBlock& block) {
  llvm::ICmpInst::Predicate test{};
  llvm::Value* cleared = nullptr;
  llvm::Value* number = nullptr;
  llvm::BasicBlock* if_true = nullptr;
  llvm::BasicBlock* if_false = nullptr;
  if (!match(block.getTerminator(),
             m_Br(m_ICmp(test, m_Value(cleared), m_Zero()), if_true, if_false)) ||
      !llvm::ICmpInst::isEquality(test) || if_true == if_false ||
      (test == llvm::ICmpInst::ICMP_NE ? if_true : if_false) != &block ||
      !match(cleared, m_c_And(m_OneUse(m_Add(m_Value(number), m_AllOnes())), m_Deferred(number)))) {
    return nullptr;
  }
  auto* join = llvm::dyn_cast<llvm::PHINode>(number);
  return join != nullptr && join->getParent() == &block && join->getNumIncomingValues() == 2 &&
                 join->getIncomingValueForBlock(&block) == cleared && join->hasNUses(2) &&
                 cleared->hasNUses(2)
             ? join
             : nullptr;
}

} // namespace

bool count_cleared_bits(llvm::Function& kernel) {
  bool has_found = false;
  for (llvm::BasicBlock& block : kernel) {
    llvm::PHINode* number = number_cleared_by(block);
    if (number == nullptr) {
      continue;
    }
    has_found = true;
    const unsigned from_outside = number->getIncomingBlock(0) == &block ? 1 : 0;
    llvm::BasicBlock* before = number->getIncomingBlock(from_outside);
    llvm::IRBuilder<> builder(before->getTerminator());
    llvm::Value* one = llvm::ConstantInt::get(number->getType(), 1);
    llvm::Value* bits = builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop,
                                                     number->getIncomingValue(from_outside));
    number->setIncomingValue(from_outside,
                             builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, bits, one));
    auto* cleared = llvm::cast<llvm::Instruction>(number->getIncomingValueForBlock(&block));
    builder.SetInsertPoint(cleared);
    cleared->replaceAllUsesWith(builder.CreateSub(number, one));
  }
  return has_found;
}

} // namespace kiln::jit
