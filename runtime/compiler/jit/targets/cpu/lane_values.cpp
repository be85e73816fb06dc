// Converts between the forms of a value: a base for each row, a vector, and single lanes.
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/VectorUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

SmallVector<Type*> members_of(Type* type) {
  if (auto* structure = dyn_cast<StructType>(type)) {
    return SmallVector<Type*>(structure->elements());
  }
  const auto* elements = dyn_cast<FixedVectorType>(type);
  return SmallVector<Type*>(elements != nullptr ? elements->getNumElements()
                                                : type->getArrayNumElements(),
                            type->getContainedType(0));
}

Value* get_member(IRBuilderBase& builder, Value* whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value* build(IRBuilderBase& builder, Type* type, function_ref<Value*(unsigned)> member) {
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0, count = members_of(type).size(); index < count; ++index) {
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member(index), index)
                               : builder.CreateInsertValue(whole, member(index), index);
  }
  return whole;
}

/// A varying value in memory, where a loop can index its lanes.
class lane_array {
public:
  lane_array(IRBuilderBase& builder, Type* type, unsigned lanes) : builder_(builder), type_(type) {
    if (!is_lane_type(type)) {
      for (Type* member : members_of(type)) {
        members_.emplace_back(builder, member, lanes);
      }
      return;
    }
    BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    // Vectors of odd integers are packed.
    element_ = type->isIntegerTy()
                   ? builder.getIntNTy(entry.getDataLayout().getTypeAllocSizeInBits(type))
                   : type;
    memory_ =
        IRBuilder<>(&entry, entry.begin()).CreateAlloca(FixedVectorType::get(element_, lanes));
    memory_->setAlignment(std::min(memory_->getAlign(), Align(32)));
  }

  /// A null index means all lanes, as one wide value.
  void write(Value* value, Value* index) const {
    if (memory_ != nullptr) {
      builder_.CreateAlignedStore(builder_.CreateZExt(value, stored_type(index)), address(index),
                                  alignment(index));
    }
    for (const auto [position, member] : enumerate(members_)) {
      member.write(get_member(builder_, value, position), index);
    }
  }

  Value* read(Type* type, Value* index) const {
    if (memory_ != nullptr) {
      return builder_.CreateTrunc(
          builder_.CreateAlignedLoad(stored_type(index), address(index), alignment(index)), type);
    }
    const auto types = members_of(type);
    return build(builder_, type, [&](unsigned i) { return members_[i].read(types[i], index); });
  }

  Value* read_lane(Value* index) const { return read(type_, index); }

private:
  Type* stored_type(Value* index) const {
    return index != nullptr ? element_ : memory_->getAllocatedType();
  }
  Value* address(Value* index) const {
    return index != nullptr ? builder_.CreateGEP(element_, memory_, index) : memory_;
  }
  MaybeAlign alignment(Value* index) const {
    return index != nullptr ? MaybeAlign() : memory_->getAlign();
  }

  IRBuilderBase& builder_;
  Type* type_;
  Type* element_ = nullptr;
  AllocaInst* memory_ = nullptr;
  std::vector<lane_array> members_;
};

} // namespace

void vectorizer::bind_arguments() {
  for (auto [from, to] : zip(item_.args(), output_.args())) {
    bases_[&from] = {&to};
  }
  const auto bases = [&](item_argument which) -> value_list& {
    return bases_[argument(item_, which)];
  };
  // Later simplification can then see that the low bits of an id are the lane's.
  bases(item_argument::x)[0] =
      builder_.CreateAnd(bases(item_argument::x)[0], -std::uint64_t{lanes_.width});
  bases(item_argument::lane)[0] = builder_.getInt64(0);
  for (unsigned row = 1; row < lanes_.rows; ++row) {
    bases(item_argument::y).push_back(advance(bases(item_argument::y).front(), row));
    bases(item_argument::lane).push_back(builder_.getInt64(row * lanes_.width));
    bases(item_argument::item)
        .push_back(builder_.CreateAdd(bases(item_argument::item).back(),
                                      argument(output_, item_argument::count)));
  }
  if (lanes_.is_partial) {
    Value* count =
        builder_.CreateTrunc(argument(output_, item_argument::count), builder_.getInt32Ty());
    states_[0].mask =
        builder_.CreateICmpSLT(steps(count->getType(), 1), splat(count, lanes_.width));
  }
}

Value* vectorizer::scalar(Value* value, unsigned row) const {
  const auto found = bases_.find(value);
  return found == bases_.end() ? value : found->second[found->second.size() > 1 ? row : 0];
}

Value* vectorizer::operand(Value* value) {
  return shapes_[value].is_uniform() ? scalar(value) : vector(value);
}

Value* vectorizer::vector(Value* value) {
  const shape form = shapes_[value];
  if (!form.is_strided) {
    return vectors_.lookup(value);
  }
  if (Value* known = nearby_vectors_.lookup(value)) {
    return known;
  }
  Value* wide = nullptr;
  if (form.is_uniform()) {
    wide = splat(scalar(value), lanes_.lanes());
  } else if (const guess made = guesses_.lookup(value); made.otherwise != nullptr) {
    wide = builder_.CreateSelect(has_its_shape(value), strided_vector(value), made.otherwise);
  } else if (form.is_guarded || (form.stride != 0 && isa<SExtInst, ZExtInst>(value))) {
    wide = widen(*cast<Instruction>(value));
  } else {
    wide = strided_vector(value);
  }
  return nearby_vectors_[value] = wide;
}

Value* vectorizer::strided_vector(Value* value) {
  const shape form = shapes_[value];
  value_list rows;
  for (unsigned row = 0; row < lanes_.rows; ++row) {
    Value* base = scalar(value, row);
    if (row != 0 && form.same_rows) {
      rows.push_back(rows.front());
    } else if (form.stride == 0) {
      rows.push_back(splat(base, lanes_.width));
    } else if (base->getType()->isPointerTy()) {
      rows.push_back(builder_.CreatePtrAdd(base, steps(builder_.getInt64Ty(), form.stride)));
    } else {
      rows.push_back(
          builder_.CreateAdd(splat(base, lanes_.width), steps(base->getType(), form.stride)));
    }
  }
  return join(rows);
}

Value* vectorizer::lane(Value* value, unsigned index, unsigned depth) {
  const shape form = shapes_[value];
  if (form.is_exact()) {
    return advance(scalar(value, index / lanes_.width), form.stride * (index % lanes_.width));
  }
  // Addressing modes do these for nothing, and their operands are narrower.
  if (isa<GetElementPtrInst, SExtInst, ZExtInst>(value) && is_lane_type(value->getType()) &&
      depth < longest_lane_chain &&
      !cast<Instruction>(value)->getOperand(0)->getType()->isIntegerTy(1)) {
    value_list operands;
    for (Value* each : cast<Instruction>(value)->operands()) {
      operands.push_back(lane(each, index, depth + 1));
    }
    return insert_copy(*cast<Instruction>(value), operands);
  }
  // Loading an element again is cheaper than extracting it.
  auto* load = dyn_cast<LoadInst>(value);
  if (load != nullptr && load->hasMetadata(LLVMContext::MD_invariant_load) &&
      shapes_[load->getPointerOperand()].is_exact()) {
    return insert_copy(*load, lane(load->getPointerOperand(), index));
  }
  return builder_.CreateExtractElement(vector(value), index);
}

Type* vectorizer::wide_type(Type* type) const {
  if (is_lane_type(type)) {
    return FixedVectorType::get(type, lanes_.lanes());
  }
  return StructType::get(work_.context, to_vector(map_range(members_of(type), [&](Type* member) {
                           return wide_type(member);
                         })));
}

Value* vectorizer::splat(Value* value, unsigned count) {
  if (is_lane_type(value->getType())) {
    return builder_.CreateVectorSplat(count, value);
  }
  value_list members;
  SmallVector<Type*> types;
  for (unsigned i = 0, size = members_of(value->getType()).size(); i < size; ++i) {
    types.push_back(members.emplace_back(splat(get_member(builder_, value, i), count))->getType());
  }
  return build(builder_, StructType::get(work_.context, types),
               [&](unsigned i) { return members[i]; });
}

Value* vectorizer::join(ArrayRef<Value*> rows) {
  if (rows.size() == 1) {
    return rows.front();
  }
  if (rows.front()->getType()->isVectorTy()) {
    return concatenateVectors(builder_, rows);
  }
  value_list members;
  SmallVector<Type*> types;
  for (unsigned i = 0; i < rows.front()->getType()->getStructNumElements(); ++i) {
    const auto member_of = [&](Value* row) { return builder_.CreateExtractValue(row, i); };
    types.push_back(members.emplace_back(join(to_vector(map_range(rows, member_of))))->getType());
  }
  return build(builder_, StructType::get(work_.context, types),
               [&](unsigned i) { return members[i]; });
}

Value* vectorizer::row_of(Value* wide, unsigned row) {
  return lanes_.rows == 1 ? wide
                          : builder_.CreateShuffleVector(
                                wide, createSequentialMask(row * lanes_.width, lanes_.width, 0));
}

Value* vectorizer::blend(Value* mask, Value* chosen, Value* otherwise) {
  if (mask == nullptr) {
    return chosen;
  }
  if (chosen->getType()->isVectorTy()) {
    return builder_.CreateSelect(mask, chosen, otherwise);
  }
  return build(builder_, chosen->getType(), [&](unsigned i) {
    Value* first = builder_.CreateExtractValue(chosen, i);
    return blend(mask, first, builder_.CreateExtractValue(otherwise, i));
  });
}

Value* vectorizer::advance(Value* base, std::int64_t distance) {
  if (distance == 0) {
    return base;
  }
  return base->getType()->isPointerTy()
             ? builder_.CreatePtrAdd(base, builder_.getInt64(distance))
             : builder_.CreateAdd(base, ConstantInt::getSigned(base->getType(), distance));
}

Constant* vectorizer::steps(Type* type, std::int64_t stride) const {
  SmallVector<Constant*, 32> elements;
  for (std::int64_t index = 0; index < lanes_.width; ++index) {
    elements.push_back(ConstantInt::getSigned(type, index * stride));
  }
  return ConstantVector::get(elements);
}

Value* vectorizer::explicit_mask(Value* mask) {
  return mask != nullptr ? mask : Constant::getAllOnesValue(wide_type(builder_.getInt1Ty()));
}

Value* vectorizer::mask_bits(Value* mask) {
  const unsigned count = cast<FixedVectorType>(mask->getType())->getNumElements();
  return builder_.CreateZExt(builder_.CreateBitCast(mask, builder_.getIntNTy(count)),
                             builder_.getInt64Ty());
}

/// The copy promises nothing about its result, because it may run for an inactive lane.
Value* vectorizer::insert_copy(const Instruction& model, ArrayRef<Value*> operands) {
  Instruction* copy = model.clone();
  for (auto [use, value] : zip(copy->operands(), operands)) {
    use = value;
  }
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndUnknownMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  builder_.Insert(copy, model.getName());
  Value* simpler = copy->mayHaveSideEffects() ? nullptr : simplifyInstruction(copy, layout_);
  if (simpler == nullptr) {
    return copy;
  }
  copy->eraseFromParent();
  return simpler;
}

Value* vectorizer::replicate(Instruction& instruction) {
  Type* type = instruction.getType();
  const bool has_result = !instruction.use_empty();
  const auto fits_lane = [&](Value* each) {
    return shapes_[each].is_exact() || is_lane_type(each->getType());
  };
  if (mask_ == nullptr && isa<StoreInst, AtomicRMWInst>(instruction) &&
      all_of(instruction.operand_values(), fits_lane)) {
    Value* result = has_result ? PoisonValue::get(wide_type(type)) : nullptr;
    for (unsigned index = 0; index < lanes_.lanes(); ++index) {
      const auto lane_of = [&](Value* each) { return lane(each, index); };
      Value* copy =
          insert_copy(instruction, to_vector(map_range(instruction.operand_values(), lane_of)));
      result = has_result ? builder_.CreateInsertElement(result, copy, index) : nullptr;
    }
    return result;
  }

  std::vector<std::optional<lane_array>> inputs(instruction.getNumOperands());
  for (auto [input, value] : zip(inputs, instruction.operand_values())) {
    if (!shapes_[value].is_uniform()) {
      input.emplace(builder_, value->getType(), lanes_.lanes()).write(vector(value), nullptr);
    }
  }
  std::optional<lane_array> output;
  if (has_result) {
    output.emplace(builder_, type, lanes_.lanes());
  }
  Value* active = mask_bits(explicit_mask(mask_));
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* body = new_block("each.lane");
  BasicBlock* after = new_block("all.lanes");
  builder_.CreateCondBr(builder_.CreateIsNotNull(active), body, after);

  // An unfinished phi would mislead the simplifying builder.
  IRBuilder<> loop(body);
  PHINode* remaining = loop.CreatePHI(active->getType(), 2);
  Value* index = loop.CreateBinaryIntrinsic(Intrinsic::cttz, remaining, loop.getTrue());
  Value* rest = loop.CreateAnd(remaining, loop.CreateSub(remaining, loop.getInt64(1)));
  remaining->addIncoming(active, before);
  remaining->addIncoming(rest, body);
  builder_.SetInsertPoint(body);
  value_list operands;
  for (auto [input, value] : zip(inputs, instruction.operand_values())) {
    operands.push_back(input ? input->read_lane(index) : scalar(value));
  }
  Value* result = insert_copy(instruction, operands);
  if (output) {
    output->write(result, index);
  }
  loop.CreateCondBr(loop.CreateIsNotNull(rest), body, after);
  builder_.SetInsertPoint(after);
  return output ? output->read(wide_type(type), nullptr) : nullptr;
}

} // namespace kiln::jit::cpu
