// Frees small private arrays that only counted loops index, so that they fit in registers.
#include "jit/common/small_arrays.hpp"

#include "jit/kernel_ir.hpp"
#include "jit/loop_analyses.hpp"
#include "jit/math/math.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::jit {
namespace {

using namespace llvm;
using loop_set = SmallPtrSet<Loop*, 8>;

/// On a CPU each element takes a vector register, and more would only be spilled.
constexpr std::uint64_t most_bytes = 128;
constexpr std::uint64_t most_trips = 16;
/// The weight that all the unrolled loops may have, for the sake of compile time.
constexpr std::uint64_t most_weight = 1500;
constexpr std::uint64_t too_heavy = most_weight + 1;

/// Collects the loops that must be unrolled for every index into an array to be a constant.
class loop_finder {
public:
  loop_finder(loop_analyses& found, loop_set& needed) : found_(found), needed_(needed) {}

  bool fixes_uses_of(const Value& address) {
    return all_of(address.users(), [&](const User* user) {
      if (const auto* element = dyn_cast<GetElementPtrInst>(user)) {
        return all_of(element->indices(), [&](const Value* index) { return fixes(index); }) &&
               fixes_uses_of(*element);
      }
      if (const auto* copy = dyn_cast<MemIntrinsic>(user)) {
        return isa<Constant>(copy->getLength());
      }
      return getLoadStorePointerOperand(user) == &address || isa<LifetimeIntrinsic>(user);
    });
  }

private:
  bool fixes(const Value* value) {
    constexpr unsigned most_visits = 64;
    if (const auto* table = dyn_cast<GlobalVariable>(value)) {
      return table->isConstant();
    }
    if (isa<Constant>(value) || !visited_.insert(value).second) {
      return true;
    }
    if (const auto* counter = dyn_cast<PHINode>(value)) {
      if (!found_.loops.isLoopHeader(counter->getParent())) {
        return false;
      }
      needed_.insert(found_.loops.getLoopFor(counter->getParent()));
    } else if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, LoadInst>(
                   value)) {
      return false;
    }
    return visited_.size() <= most_visits && all_of(cast<User>(value)->operand_values(),
                                                    [&](const Value* each) { return fixes(each); });
  }

  loop_analyses& found_;
  loop_set& needed_;
  SmallPtrSet<const Value*, 16> visited_;
};

/// About how many instructions it comes to in vector code.
std::uint64_t weight_of(const Instruction& step) {
  constexpr std::uint64_t expanded = 30;
  const auto* call = dyn_cast<CallInst>(&step);
  if (call != nullptr && call->isConvergent()) {
    return too_heavy;
  }
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  const bool expands = (callee != nullptr && is_math_function(*callee)) ||
                       (step.isIntDivRem() && !isa<Constant>(step.getOperand(1)));
  const auto* vector = dyn_cast<FixedVectorType>(step.getType());
  return (expands ? expanded : 1) * (vector != nullptr ? vector->getNumElements() : 1);
}

/// Too heavy if `loop` is not short and counted, has a pragma, or holds a loop that stays.
std::uint64_t weight_when_unrolled(Loop& loop, const loop_set& unrolled, loop_analyses& found) {
  const std::uint64_t trips = found.evolution.getSmallConstantTripCount(&loop);
  if (trips == 0 || trips > most_trips || !unrolled.contains(&loop) ||
      hasUnrollTransformation(&loop) != TM_Unspecified) {
    return too_heavy;
  }
  std::uint64_t weight = 0;
  for (Loop* inner : loop) {
    weight += weight_when_unrolled(*inner, unrolled, found);
  }
  for (BasicBlock* block : loop.blocks()) {
    if (found.loops.getLoopFor(block) == &loop) {
      for (const Instruction& step : *block) {
        weight += weight_of(step);
      }
    }
  }
  return std::min(weight * trips, too_heavy);
}

bool is_affordable(const loop_set& unrolled, loop_analyses& found) {
  std::uint64_t weight = 0;
  for (Loop* loop : unrolled) {
    weight +=
        unrolled.contains(loop->getParentLoop()) ? 0 : weight_when_unrolled(*loop, unrolled, found);
  }
  return weight <= most_weight;
}

} // namespace

bool mark_loops_over_small_arrays(Function& function) {
  loop_analyses found(function);
  loop_set chosen;
  for (const AllocaInst* array : all_of_kind<AllocaInst>(function)) {
    const std::optional<TypeSize> bytes = array->getAllocationSize(function.getDataLayout());
    loop_set needed = chosen;
    if (bytes && *bytes <= most_bytes && loop_finder(found, needed).fixes_uses_of(*array) &&
        is_affordable(needed, found)) {
      chosen = std::move(needed);
    }
  }
  for (Loop* loop : chosen) {
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
  }
  return !chosen.empty();
}

} // namespace kiln::jit
