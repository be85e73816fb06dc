// Follows a tuple of stores back through equal operations to tuples of loads.
#include "jit/targets/cpu/vector/memberwise.hpp"

#include "jit/targets/cpu/vector/arithmetic.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

value_list operands_at(const value_list& tuple, unsigned index) {
  return to_vector<4>(
      map_range(tuple, [&](Value* each) { return cast<User>(each)->getOperand(index); }));
}

unsigned operand_count(const Value* operation) {
  const auto* call = dyn_cast<CallInst>(operation);
  return call != nullptr ? call->arg_size() : cast<User>(operation)->getNumOperands();
}

/// Whether it does the same to each element of vectors of any length, and cannot trap.
bool works_on_elements(const Instruction& operation) {
  const auto* call = dyn_cast<CallInst>(&operation);
  if (call == nullptr) {
    return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst>(operation) &&
           has_lane_types(operation) && isSafeToSpeculativelyExecute(&operation);
  }
  return isTriviallyVectorizable(call->getIntrinsicID()) && is_lane_type(call->getType()) &&
         all_of(call->args(),
                [&](const Value* each) { return each->getType() == call->getType(); });
}

bool are_alike(const value_list& tuple) {
  const auto* model = dyn_cast<Instruction>(tuple.front());
  return model != nullptr && works_on_elements(*model) && all_of(tuple, [&](const Value* each) {
           const auto* other = dyn_cast<Instruction>(each);
           return other != nullptr && other->isSameOperationAs(model) &&
                  (!isa<CallInst>(model) || cast<CallInst>(other)->getCalledOperand() ==
                                                cast<CallInst>(model)->getCalledOperand());
         });
}

bool have_one_type(const value_list& tuple) {
  return all_equal(map_range(tuple, std::mem_fn(&Value::getType)));
}

} // namespace

void memberwise_writer::add_loads(const value_list& loads, Value* vector) {
  if (have_one_type(loads)) {
    loads_[loads] = vector;
  }
}

Value* memberwise_writer::stored_by(const value_list& stores) {
  const value_list stored = operands_at(stores, 0);
  computed_.clear();
  if (loads_.empty() || !have_one_type(stored) || !collect(stored, 0)) {
    return nullptr;
  }
  SmallPtrSet<const Value*, 32> inside(stores.begin(), stores.end());
  for (const auto& [tuple, vector] : computed_) {
    inside.insert(tuple.begin(), tuple.end());
  }
  const auto is_inside = [&](const User* user) { return inside.contains(user); };
  return all_of(inside, [&](const Value* each) { return all_of(each->users(), is_inside); })
             ? vector_of(stored)
             : nullptr;
}

bool memberwise_writer::collect(const value_list& tuple, unsigned depth) {
  // Past this, the arithmetic outweighs a transposition.
  constexpr unsigned deepest = 48;
  const auto is_uniform = [&](const Value* each) { return shapes_[each].is_uniform(); };
  if (loads_.contains(tuple) || computed_.contains(tuple) || all_equal(tuple) ||
      all_of(tuple, is_uniform)) {
    return true;
  }
  if (depth == deepest || !are_alike(tuple)) {
    return false;
  }
  computed_[tuple] = nullptr;
  return all_of(seq(operand_count(tuple.front())),
                [&](unsigned index) { return collect(operands_at(tuple, index), depth + 1); });
}

Value* memberwise_writer::vector_of(const value_list& tuple) {
  if (const auto loaded = loads_.find(tuple); loaded != loads_.end()) {
    return loaded->second;
  }
  const auto found = computed_.find(tuple);
  if (found == computed_.end()) {
    return repeat_for_lanes(tuple);
  }
  if (found->second != nullptr) {
    return found->second;
  }
  value_list operands;
  for (const unsigned index : seq(operand_count(tuple.front()))) {
    operands.push_back(vector_of(operands_at(tuple, index)));
  }
  const auto& model = *cast<Instruction>(tuple.front());
  Type* type = FixedVectorType::get(model.getType(), lanes_.lanes() * tuple.size());
  Instruction* copy = model.clone();
  copy->mutateType(type);
  if (auto* call = dyn_cast<CallInst>(copy)) {
    call->setAttributes({});
    call->setCalledFunction(
        Intrinsic::getDeclaration(builder_.output().getParent(), call->getIntrinsicID(), type));
  }
  for (const auto [index, operand] : enumerate(operands)) {
    copy->setOperand(index, operand);
  }
  for_each(tuple, [&](const Value* each) { copy->andIRFlags(each); });
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUnknownNonDebugMetadata();
  return found->second = builder_.Insert(copy);
}

/// One value for all members, or a uniform one for each.
Value* memberwise_writer::repeat_for_lanes(const value_list& tuple) {
  const unsigned members = tuple.size();
  if (all_equal(tuple)) {
    return builder_.CreateShuffleVector(values_.vector(tuple.front()),
                                        createReplicatedMask(members, lanes_.lanes()));
  }
  Value* pattern = build(builder_, FixedVectorType::get(tuple.front()->getType(), members),
                         [&](unsigned index) { return values_.scalar(tuple[index]); });
  SmallVector<int> picks;
  for (unsigned index = 0; index < members * lanes_.lanes(); ++index) {
    picks.push_back(index % members);
  }
  return builder_.CreateShuffleVector(pattern, picks);
}

} // namespace kiln::jit::cpu
