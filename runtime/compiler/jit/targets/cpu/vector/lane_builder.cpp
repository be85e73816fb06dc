// Joins, splits and blends the wide values of a bundle.
#include "jit/targets/cpu/vector/lane_builder.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace kiln::jit::cpu {

using namespace llvm;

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

lane_builder::lane_builder(Function& output, const bundle& lanes)
    : IRBuilder(output.getContext(), InstSimplifyFolder(output.getDataLayout())), output_(output),
      lanes_(lanes) {
  SetInsertPoint(new_block("entry"));
}

MDNode* lane_builder::guess_weights() {
  // Enough for the code generator to move the other side out of the loop.
  constexpr unsigned odds = 63;
  return MDBuilder(getContext()).createBranchWeights(odds, 1);
}

BasicBlock* lane_builder::new_block(const Twine& name) {
  return BasicBlock::Create(getContext(), name, &output_);
}

Type* lane_builder::wide_type(Type* type) const {
  if (is_lane_type(type)) {
    return FixedVectorType::get(type, lanes_.lanes());
  }
  return StructType::get(getContext(), to_vector(map_range(members_of(type), [&](Type* member) {
                           return wide_type(member);
                         })));
}

Value* lane_builder::splat(Value* value, unsigned count) {
  if (is_lane_type(value->getType())) {
    return CreateVectorSplat(count, value);
  }
  value_list members;
  SmallVector<Type*> types;
  for (unsigned i = 0, size = members_of(value->getType()).size(); i < size; ++i) {
    types.push_back(members.emplace_back(splat(get_member(*this, value, i), count))->getType());
  }
  return build(*this, StructType::get(getContext(), types), [&](unsigned i) { return members[i]; });
}

Value* lane_builder::join(ArrayRef<Value*> rows) {
  if (rows.size() == 1) {
    return rows.front();
  }
  if (rows.front()->getType()->isVectorTy()) {
    return concatenateVectors(*this, rows);
  }
  value_list members;
  SmallVector<Type*> types;
  for (unsigned i = 0; i < rows.front()->getType()->getStructNumElements(); ++i) {
    const auto member_of = [&](Value* row) { return CreateExtractValue(row, i); };
    types.push_back(members.emplace_back(join(to_vector(map_range(rows, member_of))))->getType());
  }
  return build(*this, StructType::get(getContext(), types), [&](unsigned i) { return members[i]; });
}

Value* lane_builder::row_of(Value* wide, unsigned row) {
  return lanes_.rows == 1
             ? wide
             : CreateShuffleVector(wide, createSequentialMask(row * lanes_.width, lanes_.width, 0));
}

Value* lane_builder::blend(Value* selected, Value* chosen, Value* otherwise) {
  if (selected == nullptr) {
    return chosen;
  }
  if (chosen->getType()->isVectorTy()) {
    return CreateSelect(selected, chosen, otherwise);
  }
  return build(*this, chosen->getType(), [&](unsigned i) {
    Value* first = CreateExtractValue(chosen, i);
    return blend(selected, first, CreateExtractValue(otherwise, i));
  });
}

Value* lane_builder::advance(Value* base, std::int64_t distance) {
  if (distance == 0) {
    return base;
  }
  return base->getType()->isPointerTy()
             ? CreatePtrAdd(base, getInt64(distance))
             : CreateAdd(base, ConstantInt::getSigned(base->getType(), distance));
}

Constant* lane_builder::steps(Type* type, std::int64_t stride) const {
  SmallVector<Constant*, 32> elements;
  for (std::int64_t index = 0; index < lanes_.width; ++index) {
    elements.push_back(ConstantInt::getSigned(type, index * stride));
  }
  return ConstantVector::get(elements);
}

Value* lane_builder::explicit_mask(Value* selected) {
  return selected != nullptr ? selected : Constant::getAllOnesValue(wide_type(getInt1Ty()));
}

Value* lane_builder::mask_bits(Value* selected) {
  const unsigned count = cast<FixedVectorType>(selected->getType())->getNumElements();
  return CreateZExt(CreateBitCast(selected, getIntNTy(count)), getInt64Ty());
}

Value* lane_builder::insert_copy(const Instruction& model, ArrayRef<Value*> operands) {
  Instruction* copy = model.clone();
  for (auto [use, value] : zip(copy->operands(), operands)) {
    use = value;
  }
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndUnknownMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  Insert(copy, model.getName());
  Value* simpler =
      copy->mayHaveSideEffects() ? nullptr : simplifyInstruction(copy, output_.getDataLayout());
  if (simpler == nullptr) {
    return copy;
  }
  copy->eraseFromParent();
  return simpler;
}

} // namespace kiln::jit::cpu
