// Converts between the forms of a value: a base for each row, a vector, and single lanes.
#include "jit/targets/cpu/vector/lane_values.hpp"

#include "jit/targets/cpu/vector/arithmetic.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

lane_values::lane_values(compilation& work, lane_builder& builder, const Function& item,
                         const shape_analysis& shapes)
    : work_(work), builder_(builder), shapes_(shapes), lanes_(builder.lanes()) {
  for (auto [from, to] : zip(item.args(), builder_.output().args())) {
    bases_[&from] = {&to};
  }
  const auto bases = [&](item_argument which) -> value_list& {
    return bases_[argument(item, which)];
  };
  // Later simplification can then see that the low bits of an id are the lane's.
  bases(item_argument::x)[0] =
      builder_.CreateAnd(bases(item_argument::x)[0], -std::uint64_t{lanes_.width});
  bases(item_argument::lane)[0] = builder_.getInt64(0);
  for (unsigned row = 1; row < lanes_.rows; ++row) {
    bases(item_argument::y).push_back(builder_.advance(bases(item_argument::y).front(), row));
    bases(item_argument::lane).push_back(builder_.getInt64(row * lanes_.width));
    bases(item_argument::item)
        .push_back(builder_.CreateAdd(bases(item_argument::item).back(),
                                      builder_.argument(item_argument::count)));
  }
}

Value* lane_values::scalar(Value* value, unsigned row) const {
  const auto found = bases_.find(value);
  return found == bases_.end() ? value : found->second[found->second.size() > 1 ? row : 0];
}

Value* lane_values::operand(Value* value) {
  return shapes_[value].is_uniform() ? scalar(value) : vector(value);
}

Value* lane_values::vector(Value* value) {
  const shape form = shapes_[value];
  if (!form.is_strided) {
    return vectors_.lookup(value);
  }
  if (Value* known = nearby_vectors_.lookup(value)) {
    return known;
  }
  Value* wide = nullptr;
  if (form.is_uniform()) {
    wide = builder_.splat(scalar(value), lanes_.lanes());
  } else if (const guess made = guesses_.lookup(value); made.otherwise != nullptr) {
    wide = builder_.CreateSelect(has_its_shape(value), strided_vector(value), made.otherwise);
  } else if (form.is_guarded || (form.stride != 0 && isa<SExtInst, ZExtInst>(value))) {
    wide = widen(*this, *cast<Instruction>(value));
  } else {
    wide = strided_vector(value);
  }
  return nearby_vectors_[value] = wide;
}

Value* lane_values::strided_vector(Value* value) {
  const shape form = shapes_[value];
  value_list rows;
  for (unsigned row = 0; row < lanes_.rows; ++row) {
    Value* base = scalar(value, row);
    if (row != 0 && form.same_rows) {
      rows.push_back(rows.front());
    } else if (form.stride == 0) {
      rows.push_back(builder_.splat(base, lanes_.width));
    } else if (base->getType()->isPointerTy()) {
      rows.push_back(
          builder_.CreatePtrAdd(base, builder_.steps(builder_.getInt64Ty(), form.stride)));
    } else {
      rows.push_back(builder_.CreateAdd(builder_.splat(base, lanes_.width),
                                        builder_.steps(base->getType(), form.stride)));
    }
  }
  return builder_.join(rows);
}

Value* lane_values::lane(Value* value, unsigned index, unsigned depth) {
  const shape form = shapes_[value];
  if (form.is_exact()) {
    return builder_.advance(scalar(value, index / lanes_.width),
                            form.stride * (index % lanes_.width));
  }
  // Addressing modes do these for nothing, and their operands are narrower.
  if (isa<GetElementPtrInst, SExtInst, ZExtInst>(value) && is_lane_type(value->getType()) &&
      depth < longest_lane_chain &&
      !cast<Instruction>(value)->getOperand(0)->getType()->isIntegerTy(1)) {
    value_list operands;
    for (Value* each : cast<Instruction>(value)->operands()) {
      operands.push_back(lane(each, index, depth + 1));
    }
    return builder_.insert_copy(*cast<Instruction>(value), operands);
  }
  // Loading an element again is cheaper than extracting it.
  auto* load = dyn_cast<LoadInst>(value);
  if (load != nullptr && load->hasMetadata(LLVMContext::MD_invariant_load) &&
      shapes_[load->getPointerOperand()].is_exact()) {
    return builder_.insert_copy(*load, lane(load->getPointerOperand(), index));
  }
  return builder_.CreateExtractElement(vector(value), index);
}

Value* lane_values::last_in_row(Value* value, unsigned row) {
  return builder_.advance(scalar(value, row), shapes_[value].stride * (lanes_.width - 1));
}

Value* lane_values::has_its_shape(Value* value) {
  Value* holds = guesses_.lookup(value).holds;
  return holds != nullptr ? builder_.CreateFreeze(holds) : builder_.getTrue();
}

Value* lane_values::choose(Value* condition, emitter first, emitter second, bool is_first_likely) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) {
    return known->isOne() ? first() : second();
  }
  BranchInst* branch = builder_.CreateCondBr(condition, builder_.new_block("regular"),
                                             builder_.new_block("otherwise"),
                                             is_first_likely ? builder_.guess_weights() : nullptr);
  BasicBlock* after = BasicBlock::Create(builder_.getContext(), "after");
  PHINode* result = nullptr;
  const std::size_t outer_vectors = nearby_vectors_.size();
  for (const unsigned side : {0, 1}) {
    builder_.SetInsertPoint(branch->getSuccessor(side));
    if (Value* value = side == 0 ? first() : second()) {
      result = result != nullptr ? result : PHINode::Create(value->getType(), 2, "", after);
      result->addIncoming(value, builder_.GetInsertBlock());
    }
    builder_.CreateBr(after);
    while (nearby_vectors_.size() > outer_vectors) {
      nearby_vectors_.pop_back();
    }
  }
  after->insertInto(&builder_.output());
  builder_.SetInsertPoint(after);
  return result;
}

} // namespace kiln::jit::cpu
