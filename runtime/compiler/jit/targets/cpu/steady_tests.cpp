// Counts the iterations for which a loop's tests keep their results, and runs those in a copy.
#include "jit/targets/cpu/steady_tests.hpp"

#include "jit/targets/cpu/loops.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::jit::cpu {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// `index predicate bound`, where the index moves and the bound is the same everywhere.
struct bound_test {
  CmpInst::Predicate predicate;
  Value* index;
  Value* bound;
  std::int64_t step; ///< From one iteration to the next.
  std::int64_t span; ///< From the first lane to the last.
};

using test_list = MapVector<ICmpInst*, bound_test>;

bool is_sum(const Value& value) { return match(&value, m_AddLike(m_Value(), m_Value())); }

class test_finder {
public:
  test_finder(const shape_analysis& shapes, const Loop& loop, unsigned width)
      : shapes_(shapes), loop_(loop), width_(width) {}

  /// Those that alone decide a divergent branch.
  test_list find() const {
    test_list found;
    for (const BasicBlock* block : loop_.blocks()) {
      test_list own;
      if (shapes_.schedule().is_divergent(block) &&
          collect(cast<BranchInst>(block->getTerminator())->getCondition(), own, deepest)) {
        for (const auto& each : own) {
          found.insert(each);
        }
      }
    }
    return found;
  }

private:
  /// Of a condition or an index. People write shorter ones.
  static constexpr unsigned deepest = 6;

  bool collect(Value* condition, test_list& found, unsigned depth) const {
    if (shapes_[condition].is_uniform()) {
      return true;
    }
    if (auto* compare = dyn_cast<ICmpInst>(condition)) {
      const std::optional<bound_test> test = as_test(*compare);
      if (test) {
        found.insert({compare, *test});
      }
      return test.has_value();
    }
    auto* logic = dyn_cast<Instruction>(condition);
    return depth > 0 && logic != nullptr && loop_.contains(logic) &&
           (logic->isBitwiseLogicOp() || isa<SelectInst, FreezeInst>(logic)) &&
           all_of(logic->operand_values(),
                  [&](Value* each) { return collect(each, found, depth - 1); });
  }

  std::optional<bound_test> as_test(const ICmpInst& compare) const {
    const bool is_swapped = shapes_[compare.getOperand(0)].is_uniform();
    Value* index = compare.getOperand(is_swapped ? 1 : 0);
    Value* bound = compare.getOperand(is_swapped ? 0 : 1);
    const shape form = shapes_[index];
    if ((!index->getType()->isIntegerTy(32) && !index->getType()->isIntegerTy(64)) ||
        !form.is_exact() || !form.same_rows || !shapes_[bound].is_uniform() ||
        !loop_.isLoopInvariant(bound)) {
      return std::nullopt;
    }
    const std::optional<std::int64_t> step = step_of(index, deepest);
    const std::int64_t span = form.stride * (width_ - 1);
    if (step.value_or(0) == 0 || !isInt<31>(span)) {
      return std::nullopt;
    }
    return bound_test{is_swapped ? compare.getSwappedPredicate() : compare.getPredicate(), index,
                      bound, *step, span};
  }

  /// What each iteration adds to it. Only arithmetic that wraps round is followed, because that
  /// can be repeated ahead of the branches that make its promises true.
  std::optional<std::int64_t> step_of(Value* value, unsigned depth) const {
    if (loop_.isLoopInvariant(value)) {
      return 0;
    }
    const auto small = [](std::int64_t step) {
      return isInt<31>(step) ? std::optional(step) : std::nullopt;
    };
    const APInt* constant = nullptr;
    if (auto* phi = dyn_cast<PHINode>(value)) {
      return phi->getParent() == loop_.getHeader() &&
                     match(phi->getIncomingValueForBlock(loop_.getLoopLatch()),
                           m_AddLike(m_Specific(phi), m_APInt(constant))) &&
                     constant->isSignedIntN(31)
                 ? small(constant->getSExtValue())
                 : std::nullopt;
    }
    auto* operation = cast<Instruction>(value);
    if (depth == 0 || !isa<BinaryOperator, TruncInst>(operation)) {
      return std::nullopt;
    }
    const std::optional<std::int64_t> first = step_of(operation->getOperand(0), depth - 1);
    if (!first || isa<TruncInst>(operation)) {
      return first;
    }
    if (is_sum(*operation) || operation->getOpcode() == Instruction::Sub) {
      const std::optional<std::int64_t> second = step_of(operation->getOperand(1), depth - 1);
      return second ? small(is_sum(*operation) ? *first + *second : *first - *second) : second;
    }
    if (match(operation, m_Mul(m_Value(), m_APInt(constant))) && constant->isSignedIntN(31)) {
      return small(*first * constant->getSExtValue());
    }
    return match(operation, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(31)
               ? small(*first * (std::int64_t{1} << constant->getZExtValue()))
               : std::nullopt;
  }

  const shape_analysis& shapes_;
  const Loop& loop_;
  unsigned width_;
};

/// Makes the header a block that chooses, before each iteration of the original, between that and
/// a run of the copy.
class steady_loop_writer {
public:
  explicit steady_loop_writer(const Loop& loop)
      : loop_(loop), header_(loop.getHeader()), latch_(loop.getLoopLatch()),
        exit_(loop.getExitBlock()), builder_(header_->getContext()) {}

  void write(const test_list& tests) {
    copy_blocks(loop_, ".steady", copies_);
    for (PHINode& phi : exit_->phis()) {
      phi.addIncoming(copy_of(phi.getIncomingValueForBlock(latch_)), copy_of(latch_));
    }
    BasicBlock* const original = header_->splitBasicBlock(header_->getFirstNonPHIIt(), "unsteady");
    header_->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(header_);

    Value* iterations = builder_.getInt64(UINT64_MAX);
    for (const auto& [compare, test] : tests) {
      Value* first = builder_.CreateFreeze(builder_.CreateCall(
          declare_first_lane(*header_->getModule(), test.index->getType()), at_header(test.index)));
      Value* bound = builder_.CreateFreeze(test.bound);
      copy_of(compare)->replaceAllUsesWith(builder_.CreateICmp(test.predicate, first, bound));
      iterations = least(iterations, steady_iterations(test, first, bound));
    }
    builder_.CreateCondBr(builder_.CreateIsNotNull(iterations), copy_of(header_), original);
    count_down(iterations);
  }

private:
  template <typename T>
  T* copy_of(T* value) const {
    Value* copy = copies_.lookup(value);
    return copy != nullptr ? cast<T>(copy) : value;
  }

  Value* least(Value* a, Value* b) { return builder_.CreateBinaryIntrinsic(Intrinsic::umin, a, b); }

  /// What `step_of` has followed, computed at the start of an iteration.
  Value* at_header(Value* value) {
    auto* operation = dyn_cast<Instruction>(value);
    if (operation == nullptr || isa<PHINode>(value) || copies_.count(value) == 0) {
      return value;
    }
    Value* first = at_header(operation->getOperand(0));
    return isa<TruncInst>(value)
               ? builder_.CreateTrunc(first, value->getType())
               : builder_.CreateBinOp(is_sum(*value) ? Instruction::Add
                                                     : cast<BinaryOperator>(value)->getOpcode(),
                                      first, at_header(operation->getOperand(1)));
  }

  /// A comparison's result can change only on the way from `c - 1` to `c`, for one of two `c`. The
  /// lanes cover an interval, which moves on until it would hold both sides of one.
  Value* steady_iterations(const bound_test& test, Value* first, Value* bound) {
    auto* type = cast<IntegerType>(first->getType());
    const auto number = [&](std::int64_t value) { return ConstantInt::getSigned(type, value); };
    const bool is_equality = ICmpInst::isEquality(test.predicate);
    Value* above = builder_.CreateAdd(bound, number(1));
    Value* wrap = builder_.getInt(ICmpInst::isSigned(test.predicate)
                                      ? APInt::getSignedMinValue(type->getBitWidth())
                                      : APInt::getZero(type->getBitWidth()));
    const bool changes_above = ICmpInst::isGT(test.predicate) || ICmpInst::isLE(test.predicate);
    const bool rises = test.step > 0;
    // The end of the interval that trails.
    Value* last = builder_.CreateAdd(first, number(rises == (test.span < 0) ? test.span : 0));
    const auto room_before = [&](Value* change) {
      return rises ? builder_.CreateNot(builder_.CreateSub(last, change))
                   : builder_.CreateSub(last, change);
    };
    Value* room =
        least(room_before(changes_above ? above : bound), room_before(is_equality ? above : wrap));
    Value* covered = number(std::abs(test.span));
    Value* further =
        builder_.CreateUDiv(builder_.CreateSub(room, covered), number(std::abs(test.step)));
    return builder_.CreateZExt(builder_.CreateSelect(builder_.CreateICmpULT(room, covered),
                                                     number(0),
                                                     builder_.CreateAdd(further, number(1))),
                               builder_.getInt64Ty());
  }

  /// Has the copy return to the header after so many iterations, unless the loop has ended.
  void count_down(Value* iterations) {
    BasicBlock* const steady = copy_of(header_);
    auto* counting = BasicBlock::Create(builder_.getContext(), "counting", header_->getParent());
    copy_of(latch_)->getTerminator()->replaceSuccessorWith(steady, counting);
    for (PHINode& phi : header_->phis()) {
      PHINode* copy = copy_of(&phi);
      Value* next = copy->getIncomingValueForBlock(copy_of(latch_));
      copy->removeIncomingValueIf([](unsigned) { return true; }, false);
      copy->addIncoming(&phi, header_);
      copy->addIncoming(next, counting);
      phi.addIncoming(next, counting);
    }
    PHINode* left = PHINode::Create(iterations->getType(), 2, "steady", steady->begin());
    builder_.SetInsertPoint(counting);
    Value* fewer = builder_.CreateSub(left, builder_.getInt64(1));
    left->addIncoming(iterations, header_);
    left->addIncoming(fewer, counting);
    builder_.CreateCondBr(builder_.CreateIsNotNull(fewer), steady, header_);
  }

  const Loop& loop_;
  BasicBlock* header_;
  BasicBlock* latch_;
  BasicBlock* exit_;
  ValueToValueMapTy copies_;
  IRBuilder<> builder_;
};

} // namespace

bool add_steady_loops(Function& region, const bundle& lanes) {
  const shape_analysis shapes(region, lanes);
  const schedule& order = shapes.schedule();
  SmallVector<std::pair<const Loop*, test_list>, 1> chosen;
  for (const Loop* loop : order.loops().getLoopsInPreorder()) {
    if (is_worth_copying(*loop) && order.node_of(loop->getHeader()).mask_owner == 0) {
      if (test_list tests = test_finder(shapes, *loop, lanes.width).find(); !tests.empty()) {
        chosen.emplace_back(loop, std::move(tests));
      }
    }
  }
  for (const auto& [loop, tests] : chosen) {
    steady_loop_writer(*loop).write(tests);
  }
  if (chosen.empty()) {
    return true;
  }
  restore_loop_forms(region);
  const shape_analysis after(region, lanes);
  return all_of(instructions(region), [&](const Instruction& each) {
    return !is_first_lane_call(&each) ||
           (after[each.getOperand(0)].is_exact() && after[each.getOperand(0)].same_rows);
  });
}

} // namespace kiln::jit::cpu
