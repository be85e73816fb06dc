// Chooses the vector form of each load, store and atomic operation from its address's shape.
#include "jit/cpu/vectorizer.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// The longest stride, in elements, for which loading the gaps too is cheaper than a gather.
constexpr std::int64_t longest_spanned_stride = 4;

/// How to apply all lanes' operands at once.
struct combination {
  Intrinsic::ID reduction;
  APInt (*identity)(unsigned bits);
};

std::optional<combination> combination_of(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
    return combination{Intrinsic::vector_reduce_add, APInt::getZero};
  case AtomicRMWInst::Or:
    return combination{Intrinsic::vector_reduce_or, APInt::getZero};
  case AtomicRMWInst::Xor:
    return combination{Intrinsic::vector_reduce_xor, APInt::getZero};
  case AtomicRMWInst::And:
    return combination{Intrinsic::vector_reduce_and, APInt::getAllOnes};
  case AtomicRMWInst::UMax:
    return combination{Intrinsic::vector_reduce_umax, APInt::getZero};
  case AtomicRMWInst::UMin:
    return combination{Intrinsic::vector_reduce_umin, APInt::getAllOnes};
  case AtomicRMWInst::Max:
    return combination{Intrinsic::vector_reduce_smax, APInt::getSignedMinValue};
  case AtomicRMWInst::Min:
    return combination{Intrinsic::vector_reduce_smin, APInt::getSignedMaxValue};
  default:
    return std::nullopt;
  }
}

/// Each lane's sum of the lanes before it.
Value* exclusive_sums(IRBuilderBase& builder, Value* values, unsigned count) {
  Value* sums = values;
  for (unsigned distance = 1; distance < count; distance *= 2) {
    Value* earlier = builder.CreateShuffleVector(Constant::getNullValue(values->getType()), sums,
                                                 createSequentialMask(count - distance, count, 0));
    sums = builder.CreateAdd(sums, earlier);
  }
  return builder.CreateSub(sums, values);
}

/// Adds the lanes in order, as separate atomic operations would, with one exchange.
void add_in_order(IRBuilderBase& builder, const AtomicRMWInst& atomic, Value* address,
                  Value* values) {
  Type* bits = builder.getIntNTy(atomic.getType()->getPrimitiveSizeInBits());
  LoadInst* initial = builder.CreateAlignedLoad(bits, address, atomic.getAlign());
  initial->setAtomic(AtomicOrdering::Monotonic, atomic.getSyncScopeID());
  Function* function = initial->getFunction();
  auto* attempt = BasicBlock::Create(builder.getContext(), "attempt", function);
  auto* added = BasicBlock::Create(builder.getContext(), "added", function);
  builder.CreateBr(attempt);

  IRBuilder<> loop(attempt);
  PHINode* seen = loop.CreatePHI(bits, 2);
  Value* sum = loop.CreateFAddReduce(loop.CreateBitCast(seen, atomic.getType()), values);
  Value* outcome = loop.CreateAtomicCmpXchg(
      address, seen, loop.CreateBitCast(sum, bits), atomic.getAlign(), atomic.getOrdering(),
      AtomicCmpXchgInst::getStrongestFailureOrdering(atomic.getOrdering()),
      atomic.getSyncScopeID());
  seen->addIncoming(initial, initial->getParent());
  seen->addIncoming(loop.CreateExtractValue(outcome, 0), attempt);
  loop.CreateCondBr(loop.CreateExtractValue(outcome, 1), added, attempt);
  builder.SetInsertPoint(added);
}

Instruction* with_aliasing(Instruction* access, const Instruction& model) {
  access->setAAMetadata(model.getAAMetadata());
  return access;
}

/// Whether a vector of the accessed type is laid out like an array, and may stand in for it.
bool is_plain(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const DataLayout& layout = access.getDataLayout();
  return !access.isAtomic() && !access.isVolatile() && is_lane_type(type) &&
         layout.getTypeSizeInBits(type) == layout.getTypeAllocSizeInBits(type);
}

} // namespace

std::optional<std::int64_t> vectorizer::element_stride(Instruction& access) const {
  const shape address = shapes_[getLoadStorePointerOperand(&access)];
  const auto bytes = static_cast<std::int64_t>(layout_.getTypeAllocSize(getLoadStoreType(&access)));
  if (!is_plain(access) || !address.is_strided || address.stride % bytes != 0) {
    return std::nullopt;
  }
  return address.stride / bytes;
}

/// The arena belongs to this thread and has margins. With one row, some lane is active and in it.
bool vectorizer::may_touch_inactive_lanes(Instruction& access) const {
  return lanes_.rows == 1 && is_in_arena(getLoadStorePointerOperand(&access));
}

bool vectorizer::can_mask(Instruction& access) const {
  const std::uint64_t bytes = layout_.getTypeAllocSize(getLoadStoreType(&access));
  return bytes >= unit_.masked_element_bytes && bytes <= sizeof(std::uint64_t);
}

Value* vectorizer::load_row(LoadInst& load, unsigned row) {
  const std::int64_t stride = *element_stride(load);
  Value* address = load.getPointerOperand();
  Value* lowest = stride >= 0 ? scalar(address, row) : last_in_row(address, row);
  const int length = std::abs(stride) * (lanes_.width - 1) + 1;
  auto* type = FixedVectorType::get(load.getType(), length);
  const Align alignment = commonAlignment(load.getAlign(), shapes_[address].stride);
  Value* span = nullptr;
  if (mask_ == nullptr) {
    span = with_aliasing(builder_.CreateAlignedLoad(type, lowest, alignment), load);
  } else {
    Value* mask = row_of(mask_, row);
    span = builder_.CreateMaskedLoad(type, lowest, alignment,
                                     stride < 0 ? builder_.CreateVectorReverse(mask) : mask);
  }
  SmallVector<int, 32> picks;
  for (std::int64_t index = 0; index < lanes_.width; ++index) {
    picks.push_back((stride < 0 ? length - 1 : 0) + index * stride);
  }
  return builder_.CreateShuffleVector(span, picks);
}

Value* vectorizer::widen_load(LoadInst& load) {
  const auto stride = element_stride(load);
  if (!stride || std::abs(*stride) > longest_spanned_stride) {
    return gather(load);
  }
  Value* address = load.getPointerOperand();
  const auto load_rows = [&](Value* mask) {
    Value* const outer = std::exchange(mask_, mask);
    value_list rows;
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      const bool repeats = row != 0 && mask == nullptr && shapes_[address].same_rows;
      rows.push_back(repeats ? rows.front() : load_row(load, row));
    }
    mask_ = outer;
    return join(rows);
  };
  const bool is_unmasked =
      mask_ == nullptr || may_touch_inactive_lanes(load) || (*stride == 0 && lanes_.rows == 1);
  const bool is_masked = !is_unmasked && std::abs(*stride) == 1 && can_mask(load);
  Value* is_regular = has_its_shape(address);
  if (!is_unmasked && !is_masked) {
    is_regular = builder_.CreateAnd(is_regular, builder_.CreateAndReduce(mask_));
  }
  return choose(
      is_regular, [&] { return load_rows(is_masked ? mask_ : nullptr); },
      [&] { return replicate(load); });
}

Value* vectorizer::gather(LoadInst& load) {
  Value* address = load.getPointerOperand();
  const std::uint64_t bytes = layout_.getTypeAllocSize(load.getType());
  const bool has_instruction =
      unit_.has_gather && is_plain(load) && lanes_.lanes() >= 4 && (bytes == 4 || bytes == 8);
  if (has_instruction && (mask_ != nullptr || unit_.has_fast_gather)) {
    // The code generator finds a scalar base and narrow indices only next to the gather.
    auto* indexing = dyn_cast<GetElementPtrInst>(address);
    Value* addresses =
        indexing != nullptr && !shapes_[address].is_exact() ? widen(*indexing) : vector(address);
    return builder_.CreateMaskedGather(wide_type(load.getType()), addresses, load.getAlign(),
                                       mask_);
  }
  if (mask_ != nullptr) {
    return replicate(load);
  }
  Value* result = PoisonValue::get(wide_type(load.getType()));
  for (unsigned index = 0; index < lanes_.lanes(); ++index) {
    result = builder_.CreateInsertElement(result, insert_copy(load, lane(address, index)), index);
  }
  return result;
}

void vectorizer::store_row(StoreInst& store, Value* values, unsigned row, bool is_masked) {
  Value* address = store.getPointerOperand();
  const bool is_reversed = shapes_[address].stride < 0;
  const auto in_memory_order = [&](Value* wide) {
    return is_reversed ? builder_.CreateVectorReverse(row_of(wide, row)) : row_of(wide, row);
  };
  Value* lowest = is_reversed ? last_in_row(address, row) : scalar(address, row);
  const Align alignment = commonAlignment(store.getAlign(), shapes_[address].stride);
  Value* stored = in_memory_order(values);
  if (is_masked && !may_touch_inactive_lanes(store)) {
    builder_.CreateMaskedStore(stored, lowest, alignment, in_memory_order(mask_));
  } else if (is_masked) {
    Value* before = builder_.CreateAlignedLoad(stored->getType(), lowest, alignment);
    builder_.CreateAlignedStore(blend(in_memory_order(mask_), stored, before), lowest, alignment);
  } else {
    with_aliasing(builder_.CreateAlignedStore(stored, lowest, alignment), store);
  }
}

void vectorizer::widen_store(StoreInst& store) {
  const auto stride = element_stride(store);
  if (!stride || std::abs(*stride) != 1) {
    replicate(store);
    return;
  }
  Value* values = vector(store.getValueOperand());
  const auto store_rows = [&](bool is_masked) -> Value* {
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      store_row(store, values, row, is_masked);
    }
    return nullptr;
  };
  const auto one_by_one = [&] { return replicate(store); };
  const auto consecutive = [&] {
    if (mask_ == nullptr || may_touch_inactive_lanes(store) ||
        (unit_.has_mask_registers && can_mask(store))) {
      return store_rows(mask_ != nullptr);
    }
    // Without mask registers a masked store is slow, on some processors by ten times.
    return choose(
        builder_.CreateAndReduce(mask_), [&] { return store_rows(false); },
        [&] { return can_mask(store) ? store_rows(true) : one_by_one(); });
  };
  choose(has_its_shape(store.getPointerOperand()), consecutive, one_by_one);
}

Value* vectorizer::widen_atomic(AtomicRMWInst& atomic) {
  if (!shapes_[atomic.getPointerOperand()].is_uniform() || atomic.isVolatile()) {
    return replicate(atomic);
  }
  Value* address = scalar(atomic.getPointerOperand());
  const AtomicRMWInst::BinOp operation = atomic.getOperation();
  if ((operation == AtomicRMWInst::FAdd || operation == AtomicRMWInst::FSub) &&
      atomic.use_empty()) {
    Value* values = vector(atomic.getValOperand());
    values = operation == AtomicRMWInst::FSub ? builder_.CreateFNeg(values) : values;
    add_in_order(builder_, atomic, address,
                 blend(mask_, values, ConstantFP::getNegativeZero(values->getType())));
    return nullptr;
  }
  const auto combined = combination_of(operation);
  if (!combined || (!atomic.use_empty() && combined->reduction != Intrinsic::vector_reduce_add)) {
    return replicate(atomic);
  }
  Value* values = vector(atomic.getValOperand());
  const APInt identity = combined->identity(atomic.getType()->getIntegerBitWidth());
  values = blend(mask_, values, ConstantInt::get(values->getType(), identity));
  Value* before =
      insert_copy(atomic, {address, builder_.CreateUnaryIntrinsic(combined->reduction, values)});
  if (atomic.use_empty()) {
    return nullptr;
  }
  Value* sums = exclusive_sums(builder_, values, lanes_.lanes());
  return builder_.CreateBinOp(operation == AtomicRMWInst::Add ? Instruction::Add : Instruction::Sub,
                              splat(before, lanes_.lanes()), sums);
}

} // namespace kiln::jit::cpu
