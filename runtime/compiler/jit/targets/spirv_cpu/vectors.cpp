// Splits each vector, and each structure of them, into parts that SPIR-V has a type for.
//
// A part is a vector of 2, 4, 8 or 16 lanes, or one lane as a scalar. Addresses in lanes become
// integers.
#include "jit/passes.hpp"
#include "jit/targets/cpu/vector/lane_builder.hpp"
#include "jit/targets/spirv/spirv.hpp"
#include "jit/targets/spirv_cpu/spirv_cpu.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::jit {
namespace {

using namespace llvm;
using parts = SmallVector<Value*, 4>;

constexpr unsigned most_lanes = 16;

bool has_vectors(Type* type) {
  return type->isVectorTy() || (type->isAggregateType() && any_of(type->subtypes(), has_vectors));
}

bool involves_vectors(const Instruction& instruction) {
  return has_vectors(instruction.getType()) ||
         any_of(instruction.operand_values(),
                [](const Value* each) { return has_vectors(each->getType()); });
}

unsigned lane_count(Type* vector) { return cast<FixedVectorType>(vector)->getNumElements(); }

unsigned lanes_in_a_part(Type* vector) {
  Type* element = vector->getScalarType();
  const bool is_odd = element->isIntegerTy() &&
                      !is_contained({1U, 8U, 16U, 32U, 64U}, element->getIntegerBitWidth());
  return is_odd ? 1 : MinAlign(lane_count(vector), most_lanes);
}

/// The type for `count` of the vector's lanes.
Type* type_of_lanes(Type* vector, unsigned count) {
  Type* element = vector->isPtrOrPtrVectorTy() ? Type::getInt64Ty(vector->getContext())
                                               : vector->getScalarType();
  return count == 1 ? element : FixedVectorType::get(element, count);
}

SmallVector<Type*> part_types(Type* type) {
  if (type->isVectorTy()) {
    const unsigned width = lanes_in_a_part(type);
    return SmallVector<Type*>(lane_count(type) / width, type_of_lanes(type, width));
  }
  if (!has_vectors(type)) {
    return {type};
  }
  SmallVector<Type*> types;
  for (Type* member : cpu::members_of(type)) {
    append_range(types, part_types(member));
  }
  return types;
}

/// Where a member's parts start among those of the whole.
std::size_t first_part(Type* whole, ArrayRef<unsigned> path) {
  std::size_t first = 0;
  for (const unsigned index : path) {
    const SmallVector<Type*> members = cpu::members_of(whole);
    for (Type* before : ArrayRef(members).take_front(index)) {
      first += part_types(before).size();
    }
    whole = members[index];
  }
  return first;
}

/// One lane of a part. Without a part, it is poison.
struct lane {
  Value* part = nullptr;
  int index = 0;
};
using lane_list = SmallVector<lane, 64>;

class splitter {
public:
  explicit splitter(LLVMContext& context) : builder_(context) {}

  /// Operands must have been rewritten first, except those of phis. False if there is no way.
  bool rewrite(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    const std::optional<parts> result = split(instruction);
    if (!result) {
      return false;
    }
    if (has_vectors(instruction.getType())) {
      values_[&instruction] = *result;
    } else if (!result->empty()) {
      instruction.replaceAllUsesWith(result->front());
    }
    replaced_.push_back(&instruction);
    return true;
  }

  void finish() {
    for (Instruction* old : replaced_) {
      if (auto* phi = dyn_cast<PHINode>(old)) {
        for (const auto [block, value] : zip(phi->blocks(), phi->incoming_values())) {
          for (const auto [part, incoming] : zip(parts_of(phi), parts_of(value))) {
            cast<PHINode>(part)->addIncoming(incoming, block);
          }
        }
      }
    }
    for_each(replaced_, std::mem_fn(&Instruction::dropAllReferences));
    for_each(replaced_, std::mem_fn(&Instruction::eraseFromParent));
  }

private:
  std::optional<parts> split(Instruction& instruction) {
    if (isa<PHINode, FreezeInst>(instruction) ||
        (isa<SelectInst>(instruction) && !instruction.getOperand(0)->getType()->isVectorTy())) {
      return split_whole_values(instruction);
    }
    if (isa<LoadInst, StoreInst>(instruction)) {
      return split_access(instruction);
    }
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
      lane_list sources = lanes_of(shuffle->getOperand(0));
      sources.append(lanes_of(shuffle->getOperand(1)));
      lane_list chosen;
      for (const int index : shuffle->getShuffleMask()) {
        chosen.push_back(index < 0 ? lane{} : sources[index]);
      }
      return regroup(chosen, shuffle->getType());
    }
    if (auto* extract = dyn_cast<ExtractElementInst>(&instruction)) {
      return parts{builder_.CreateBitOrPointerCast(extract_lane(*extract), extract->getType())};
    }
    if (auto* insert = dyn_cast<InsertElementInst>(&instruction)) {
      return insert_lane(*insert);
    }
    if (auto* extract = dyn_cast<ExtractValueInst>(&instruction)) {
      return split_member_access(*extract, extract->getIndices());
    }
    if (auto* insert = dyn_cast<InsertValueInst>(&instruction)) {
      return split_member_access(*insert, insert->getIndices());
    }
    if (!instruction.getType()->isVectorTy()) {
      // The words of `lower_across_lanes` come from one part.
      return isa<BitCastInst>(instruction)
                 ? std::optional(parts{builder_.CreateBitCast(
                       parts_of(instruction.getOperand(0)).front(), instruction.getType())})
                 : std::nullopt;
    }
    const auto* call = dyn_cast<CallInst>(&instruction);
    return call == nullptr || isTriviallyVectorizable(call->getIntrinsicID())
               ? std::optional(split_lane_by_lane(instruction))
               : std::nullopt;
  }

  parts parts_of(Value* value) {
    Type* type = value->getType();
    if (auto* argument = dyn_cast<Argument>(value); argument != nullptr && type->isVectorTy()) {
      const IRBuilderBase::InsertPointGuard back(builder_);
      builder_.SetInsertPointPastAllocas(argument->getParent());
      lane_list lanes;
      append_lanes(lanes, argument);
      return regroup(lanes, type);
    }
    auto* constant = dyn_cast<Constant>(value);
    if (!has_vectors(type) || constant == nullptr) {
      return has_vectors(type) ? values_.at(value) : parts{value};
    }
    parts result;
    if (!type->isVectorTy()) {
      for (unsigned index = 0; index < cpu::members_of(type).size(); ++index) {
        result.append(parts_of(constant->getAggregateElement(index)));
      }
      return result;
    }
    SmallVector<Constant*, most_lanes> elements;
    for (unsigned index = 0; index < lane_count(type); ++index) {
      Constant* element = constant->getAggregateElement(index);
      elements.push_back(type->isPtrOrPtrVectorTy()
                             ? ConstantExpr::getPtrToInt(element, builder_.getInt64Ty())
                             : element);
      if (elements.size() == lanes_in_a_part(type)) {
        result.push_back(elements.size() == 1 ? elements.front() : ConstantVector::get(elements));
        elements.clear();
      }
    }
    return result;
  }

  static void append_lanes(lane_list& lanes, Value* part) {
    const unsigned count = part->getType()->isVectorTy() ? lane_count(part->getType()) : 1;
    for (unsigned index = 0; index < count; ++index) {
      lanes.push_back({isa<PoisonValue>(part) ? nullptr : part, static_cast<int>(index)});
    }
  }

  lane_list lanes_of(Value* vector) {
    lane_list lanes;
    for (Value* part : parts_of(vector)) {
      append_lanes(lanes, part);
    }
    return lanes;
  }

  /// A part that holds these lanes of a vector of type `model`.
  Value* gather(ArrayRef<lane> lanes, Type* model) {
    Value* result = PoisonValue::get(type_of_lanes(model, lanes.size()));
    SmallSetVector<Value*, 4> sources;
    for (const auto [position, each] : enumerate(lanes)) {
      if (each.part != nullptr && lanes.size() == 1) {
        return each.part->getType()->isVectorTy()
                   ? builder_.CreateExtractElement(each.part, each.index)
                   : each.part;
      }
      if (each.part != nullptr && each.part->getType()->isVectorTy()) {
        sources.insert(each.part);
      } else if (each.part != nullptr) {
        result = builder_.CreateInsertElement(result, each.part, position);
      }
    }
    for (Value* source : sources) {
      SmallVector<int, most_lanes> moves;
      SmallVector<int, most_lanes> blend;
      for (const auto [position, each] : enumerate(lanes)) {
        moves.push_back(each.part == source ? each.index : PoisonMaskElem);
        blend.push_back(position + (each.part == source ? lanes.size() : 0));
      }
      Value* moved = ShuffleVectorInst::isIdentityMask(moves, lane_count(source->getType()))
                         ? source
                         : builder_.CreateShuffleVector(source, moves);
      result =
          isa<PoisonValue>(result) ? moved : builder_.CreateShuffleVector(result, moved, blend);
    }
    return result;
  }

  parts regroup(ArrayRef<lane> lanes, Type* vector) {
    const unsigned width = lanes_in_a_part(vector);
    parts result;
    for (unsigned first = 0; first < lanes.size(); first += width) {
      result.push_back(gather(lanes.slice(first, width), vector));
    }
    return result;
  }

  /// SPIR-V 1.2 wants a condition for each lane.
  Value* choose(Value* condition, Value* chosen, Value* otherwise) {
    if (chosen->getType()->isVectorTy()) {
      condition = builder_.CreateVectorSplat(lane_count(chosen->getType()), condition);
    }
    return builder_.CreateSelect(condition, chosen, otherwise);
  }

  parts split_whole_values(Instruction& instruction) {
    parts result;
    if (auto* choice = dyn_cast<SelectInst>(&instruction)) {
      for (const auto [chosen, otherwise] :
           zip(parts_of(choice->getTrueValue()), parts_of(choice->getFalseValue()))) {
        result.push_back(choose(choice->getCondition(), chosen, otherwise));
      }
    } else if (isa<FreezeInst>(instruction)) {
      for (Value* part : parts_of(instruction.getOperand(0))) {
        result.push_back(builder_.CreateFreeze(part));
      }
    } else {
      for (Type* type : part_types(instruction.getType())) {
        result.push_back(builder_.CreatePHI(type, instruction.getNumOperands()));
      }
    }
    return result;
  }

  std::optional<parts> split_access(Instruction& access) {
    Type* type = getLoadStoreType(&access);
    const DataLayout& layout = access.getDataLayout();
    if (!type->isVectorTy() || layout.getTypeSizeInBits(type->getScalarType()) % 8 != 0) {
      return std::nullopt;
    }
    auto* store = dyn_cast<StoreInst>(&access);
    const parts stored = store != nullptr ? parts_of(store->getValueOperand()) : parts{};
    parts loaded;
    for (const auto [index, part] : enumerate(part_types(type))) {
      const std::uint64_t offset = index * layout.getTypeStoreSize(part);
      Value* address =
          builder_.CreatePtrAdd(getLoadStorePointerOperand(&access), builder_.getInt64(offset));
      const Align alignment = commonAlignment(getLoadStoreAlignment(&access), offset);
      if (store != nullptr) {
        builder_.CreateAlignedStore(stored[index], address, alignment, access.isVolatile())
            ->copyMetadata(access, LLVMContext::MD_nontemporal);
      } else {
        loaded.push_back(builder_.CreateAlignedLoad(part, address, alignment, access.isVolatile()));
      }
    }
    return loaded;
  }

  /// Whether `index` lies in the part numbered `part`, and where in a part it lies.
  std::pair<Value*, Value*> locate(Value* index, unsigned part, Type* vector) {
    const unsigned width = lanes_in_a_part(vector);
    index = builder_.CreateZExtOrTrunc(index, builder_.getInt32Ty());
    Value* is_inside =
        builder_.CreateICmpEQ(builder_.CreateLShr(index, Log2_32(width)), builder_.getInt32(part));
    return {is_inside, builder_.CreateAnd(index, width - 1)};
  }

  Value* extract_lane(ExtractElementInst& extract) {
    Type* vector = extract.getVectorOperandType();
    Value* result = PoisonValue::get(type_of_lanes(vector, 1));
    for (const auto [number, part] : enumerate(parts_of(extract.getVectorOperand()))) {
      const auto [is_inside, place] = locate(extract.getIndexOperand(), number, vector);
      if (is_inside != builder_.getFalse()) {
        Value* value =
            part->getType()->isVectorTy() ? builder_.CreateExtractElement(part, place) : part;
        result = isa<PoisonValue>(result) ? value : builder_.CreateSelect(is_inside, value, result);
      }
    }
    return result;
  }

  parts insert_lane(InsertElementInst& insert) {
    Value* value =
        builder_.CreateBitOrPointerCast(insert.getOperand(1), type_of_lanes(insert.getType(), 1));
    parts result = parts_of(insert.getOperand(0));
    for (auto [number, part] : enumerate(result)) {
      const auto [is_inside, place] = locate(insert.getOperand(2), number, insert.getType());
      if (is_inside != builder_.getFalse()) {
        Value* changed = part->getType()->isVectorTy()
                             ? builder_.CreateInsertElement(part, value, place)
                             : value;
        part = is_inside == builder_.getTrue() ? changed : choose(is_inside, changed, part);
      }
    }
    return result;
  }

  std::optional<parts> split_member_access(Instruction& access, ArrayRef<unsigned> path) {
    Type* type = access.getOperand(0)->getType();
    if (!has_vectors(ExtractValueInst::getIndexedType(type, path.drop_back()))) {
      return std::nullopt; // It reaches into a part.
    }
    parts whole = parts_of(access.getOperand(0));
    const std::size_t first = first_part(type, path);
    if (isa<ExtractValueInst>(access)) {
      return parts(ArrayRef(whole).slice(first, part_types(access.getType()).size()));
    }
    copy(parts_of(access.getOperand(1)), whole.begin() + first);
    return whole;
  }

  parts split_lane_by_lane(Instruction& instruction) {
    Type* type = instruction.getType();
    const auto* call = dyn_cast<IntrinsicInst>(&instruction);
    unsigned width = call == nullptr || may_keep_lanes(*call) ? lanes_in_a_part(type) : 1;
    const auto operands = call != nullptr ? call->args() : std::as_const(instruction).operands();
    SmallVector<lane_list, 3> inputs;
    for (Value* operand : operands) {
      const bool is_vector = operand->getType()->isVectorTy();
      inputs.push_back(is_vector ? lanes_of(operand) : lane_list{});
      width = is_vector ? std::min(width, lanes_in_a_part(operand->getType())) : width;
    }
    lane_list result;
    for (unsigned first = 0; first < lane_count(type); first += width) {
      parts some;
      for (const auto [operand, lanes] : zip(operands, inputs)) {
        some.push_back(lanes.empty()
                           ? operand.get()
                           : gather(ArrayRef(lanes).slice(first, width), operand->getType()));
      }
      append_lanes(result, repeat(instruction, some, type_of_lanes(type, width)));
    }
    return regroup(result, type);
  }

  Value* repeat(Instruction& model, ArrayRef<Value*> operands, Type* type) {
    if (isa<PtrToIntInst, IntToPtrInst>(model)) {
      return builder_.CreateZExtOrTrunc(operands.front(), type);
    }
    if (const auto* call = dyn_cast<IntrinsicInst>(&model)) {
      return builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands,
                                      isa<FPMathOperator>(model) ? &model : nullptr);
    }
    Instruction* copy = builder_.Insert(model.clone());
    copy->mutateType(type);
    for (auto [use, value] : zip(copy->operands(), operands)) {
      use = value;
    }
    return copy;
  }

  IRBuilder<> builder_;
  DenseMap<Value*, parts> values_;
  std::vector<Instruction*> replaced_;
};

} // namespace

Error split_into_spirv_vectors(compilation& work) {
  Function& kernel = work.kernel();
  EliminateUnreachableBlocks(kernel);
  splitter vectors(work.context);
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    for (Instruction& instruction : *block) {
      if (involves_vectors(instruction) && !vectors.rewrite(instruction)) {
        return unsupported_kernel(Twine("it applies '") + instruction.getOpcodeName() +
                                  "' to a vector in a way that SPIR-V lacks");
      }
    }
  }
  vectors.finish();
  return run_kernel_passes(work, "dce");
}

} // namespace kiln::jit
