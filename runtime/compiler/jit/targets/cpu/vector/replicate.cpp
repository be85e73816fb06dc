// Repeats an instruction for each lane: in line if all are active, else in a loop.
#include "jit/targets/cpu/vector/replicate.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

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

class replicator : vector_writer {
public:
  explicit replicator(lane_values& values) : vector_writer(values) {}

  Value* run(Instruction& instruction) {
    const auto fits_lane = [&](Value* each) {
      return shapes_[each].is_exact() || is_lane_type(each->getType());
    };
    return builder_.mask == nullptr && isa<StoreInst, AtomicRMWInst>(instruction) &&
                   all_of(instruction.operand_values(), fits_lane)
               ? in_line(instruction)
               : in_loop(instruction);
  }

private:
  Value* in_line(Instruction& instruction) {
    Type* type = instruction.getType();
    const bool has_result = !instruction.use_empty();
    Value* result = has_result ? PoisonValue::get(builder_.wide_type(type)) : nullptr;
    for (unsigned index = 0; index < lanes_.lanes(); ++index) {
      const auto lane_of = [&](Value* each) { return values_.lane(each, index); };
      Value* copy = builder_.insert_copy(
          instruction, to_vector(map_range(instruction.operand_values(), lane_of)));
      result = has_result ? builder_.CreateInsertElement(result, copy, index) : nullptr;
    }
    return result;
  }

  Value* in_loop(Instruction& instruction) {
    Type* type = instruction.getType();
    const bool has_result = !instruction.use_empty();
    std::vector<std::optional<lane_array>> inputs(instruction.getNumOperands());
    for (auto [input, value] : zip(inputs, instruction.operand_values())) {
      if (!shapes_[value].is_uniform()) {
        input.emplace(builder_, value->getType(), lanes_.lanes())
            .write(values_.vector(value), nullptr);
      }
    }
    std::optional<lane_array> output;
    if (has_result) {
      output.emplace(builder_, type, lanes_.lanes());
    }
    Value* active = builder_.mask_bits(builder_.explicit_mask(builder_.mask));
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* body = builder_.new_block("each.lane");
    BasicBlock* after = builder_.new_block("all.lanes");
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
      operands.push_back(input ? input->read_lane(index) : values_.scalar(value));
    }
    Value* result = builder_.insert_copy(instruction, operands);
    if (output) {
      output->write(result, index);
    }
    loop.CreateCondBr(loop.CreateIsNotNull(rest), body, after);
    builder_.SetInsertPoint(after);
    return output ? output->read(builder_.wide_type(type), nullptr) : nullptr;
  }
};

} // namespace

Value* replicate(lane_values& values, Instruction& instruction) {
  return replicator(values).run(instruction);
}

} // namespace kiln::jit::cpu
