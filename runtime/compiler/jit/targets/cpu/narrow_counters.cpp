// Moves the extension of a counter's low half out of its recurrence.
#include "jit/targets/cpu/narrow_counters.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using namespace PatternMatch;

constexpr unsigned half = 32;

/// A 64-bit value as the extension of the low half of `whole`. That is the value itself if it is no
/// extension.
struct extension {
  explicit extension(Value* value) : whole(value) {
    Value* source = nullptr;
    is_signed =
        match(value, m_AShr(m_Shl(m_Value(source), m_SpecificInt(half)), m_SpecificInt(half)));
    if (is_signed || match(value, m_And(m_Value(source), m_SpecificInt(UINT32_MAX)))) {
      whole = source;
    }
  }

  Value* whole;
  bool is_signed = false;
};

bool reads_low_half(User* user) {
  return (isa<TruncInst>(user) && user->getType()->getScalarSizeInBits() <= half) ||
         match(user, m_Shl(m_Value(), m_SpecificInt(half))) ||
         match(user, m_And(m_Value(), m_SpecificInt(UINT32_MAX)));
}

/// Null unless `sum` adds to `counter`, or to the extension of its low half.
Value* step_of(Value* sum, const PHINode& counter) {
  Value* first = nullptr;
  Value* second = nullptr;
  if (!match(sum, m_Add(m_Value(first), m_Value(second)))) {
    return nullptr;
  }
  return extension(first).whole == &counter    ? second
         : extension(second).whole == &counter ? first
                                               : nullptr;
}

/// Moves the uses that read only the low half to a value that has the same.
void share_low_half(Value& from, Value& to) {
  for (Use& use : make_early_inc_range(from.uses())) {
    if (reads_low_half(use.getUser())) {
      // It may have promised things about the high half.
      cast<Instruction>(use.getUser())->dropPoisonGeneratingFlags();
      use = &to;
    }
  }
}

void rewrite(PHINode& counter, const Loop& loop) {
  Value* start = counter.getIncomingValueForBlock(loop.getLoopPreheader());
  Value* next = counter.getIncomingValueForBlock(loop.getLoopLatch());
  const extension cut(next);
  Value* step = step_of(cut.whole, counter);
  if (step == nullptr || !loop.isLoopInvariant(step)) {
    return;
  }
  const DataLayout& layout = counter.getDataLayout();
  const bool is_cut =
      cut.whole != next &&
      (cut.is_signed ? ComputeMaxSignificantBits(start, layout)
                     : computeKnownBits(start, layout).countMaxActiveBits()) <= half;
  if (!is_cut && !all_of(counter.users(), reads_low_half)) {
    return;
  }
  IRBuilder<> builder(&counter);
  PHINode* sum = builder.CreatePHI(counter.getType(), 2, "uncut");
  sum->addIncoming(extension(start).whole, loop.getLoopPreheader());
  builder.SetInsertPoint(cast<Instruction>(cut.whole));
  Value* next_sum = builder.CreateAdd(sum, step);
  sum->addIncoming(next_sum, loop.getLoopLatch());
  share_low_half(*cut.whole, *next_sum);
  share_low_half(counter, *sum);
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  if (!counter.use_empty()) {
    counter.replaceAllUsesWith(cut.is_signed
                                   ? builder.CreateAShr(builder.CreateShl(sum, half), half)
                                   : builder.CreateAnd(sum, UINT32_MAX));
  }
  counter.eraseFromParent();
}

} // namespace

void cut_counters_at_uses(Function& item) {
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    for (PHINode& phi : make_early_inc_range(loop->getHeader()->phis())) {
      if (phi.getType()->isIntegerTy(2 * half)) {
        rewrite(phi, *loop);
      }
    }
  }
}

} // namespace kiln::jit::cpu
