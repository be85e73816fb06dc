// Chooses the vector form of each load, store and atomic operation from its address's shape.
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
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

} // namespace

std::optional<std::int64_t> vectorizer::element_stride(Instruction& access) const {
  const shape address = shapes_[getLoadStorePointerOperand(&access)];
  const auto bytes = static_cast<std::int64_t>(layout_.getTypeAllocSize(getLoadStoreType(&access)));
  if (!is_plain_access(access) || !address.is_strided || address.stride % bytes != 0) {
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
  if (stride == 0) {
    return splat(insert_copy(load, scalar(address, row)), lanes_.width);
  }
  if (std::abs(stride) > 1) {
    return load_span(load, scalar(address, row), 1).front();
  }
  const auto in_order = [&](Value* wide) {
    return stride < 0 ? builder_.CreateVectorReverse(wide) : wide;
  };
  Value* lowest = stride > 0 ? scalar(address, row) : last_in_row(address, row);
  auto* type = FixedVectorType::get(load.getType(), lanes_.width);
  const Align alignment = commonAlignment(load.getAlign(), shapes_[address].stride);
  if (mask_ == nullptr) {
    return in_order(with_aliasing(builder_.CreateAlignedLoad(type, lowest, alignment), load));
  }
  return in_order(builder_.CreateMaskedLoad(type, lowest, alignment, in_order(row_of(mask_, row))));
}

Value* vectorizer::widen_load(LoadInst& load) {
  const auto stride = element_stride(load);
  if (!stride || std::abs(*stride) > (mask_ == nullptr ? longest_spanned_stride : 1)) {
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
  // A loop over the lanes is slower than a gather, and far shorter.
  const guess made = guesses_.lookup(address);
  return choose(
      is_regular, [&] { return load_rows(is_masked ? mask_ : nullptr); },
      [&] { return made.is_doubtful && !made.is_in_long_chain ? gather(load) : replicate(load); });
}

Value* vectorizer::gather(LoadInst& load) {
  Value* address = load.getPointerOperand();
  const std::uint64_t bytes = layout_.getTypeAllocSize(load.getType());
  if (!is_plain_access(load)) {
    return replicate(load);
  }
  if (unit_.has_fast_gather && lanes_.lanes() >= 4 && (bytes == 4 || bytes == 8)) {
    // The code generator finds a scalar base and narrow indices only next to the gather.
    auto* indexing = dyn_cast<GetElementPtrInst>(address);
    Value* addresses =
        indexing != nullptr && !shapes_[address].is_exact() ? widen(*indexing) : vector(address);
    return builder_.CreateMaskedGather(wide_type(load.getType()), addresses, load.getAlign(),
                                       mask_);
  }
  const value_list addresses = readable_addresses(address);
  Value* result = PoisonValue::get(FixedVectorType::get(load.getType(), addresses.size()));
  for (const auto [index, each] : enumerate(addresses)) {
    result = builder_.CreateInsertElement(result, insert_copy(load, each), index);
  }
  return join(value_list(lanes_.lanes() / addresses.size(), result));
}

SmallVector<Value*, 4> vectorizer::readable_addresses(Value* address) {
  value_list addresses;
  if (mask_ == nullptr) {
    for (unsigned index = 0; index < (shapes_[address].same_rows ? lanes_.width : lanes_.lanes());
         ++index) {
      addresses.push_back(lane(address, index));
    }
    return addresses;
  }
  // Find the narrowest vector that the addresses depend on, and copy an active lane to the others.
  SmallVector<Use*> chain;
  Value* source = address;
  while (isa<GetElementPtrInst, SExtInst, ZExtInst>(source) && chain.size() < longest_lane_chain) {
    const auto differs = [&](const Use& each) { return !shapes_[each].is_uniform(); };
    auto operands = cast<Instruction>(source)->operands();
    if (count_if(operands, differs) != 1) {
      break;
    }
    source = *chain.emplace_back(find_if(operands, differs));
  }
  Value* values = vector(source);
  Value* active =
      builder_.CreateBinaryIntrinsic(Intrinsic::cttz, mask_bits(mask_), builder_.getTrue());
  values =
      blend(mask_, values, splat(builder_.CreateExtractElement(values, active), lanes_.lanes()));
  for (unsigned index = 0; index < lanes_.lanes(); ++index) {
    Value* value = builder_.CreateExtractElement(values, index);
    for (const Use* link : reverse(chain)) {
      value_list operands;
      for (const Use& each : link->getUser()->operands()) {
        operands.push_back(&each == link ? value : scalar(each));
      }
      value = insert_copy(*cast<Instruction>(link->getUser()), operands);
    }
    addresses.push_back(value);
  }
  return addresses;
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
  } else if (!streams_.contains(&store)) {
    with_aliasing(builder_.CreateAlignedStore(stored, lowest, alignment), store);
  } else {
    // Bypassing the caches saves reading each line before it is overwritten.
    constexpr std::uint64_t needed = 16;
    Value* overflows = builder_.CreateICmpULT(argument(output_, item_argument::cached_bytes),
                                              builder_.getInt64(item_bytes_));
    Value* obstacles = builder_.CreateAnd(
        builder_.CreatePtrToInt(lowest, builder_.getInt64Ty()),
        builder_.CreateSelect(overflows, builder_.getInt64(needed - 1), builder_.getInt64(-1)));
    const auto plain = [&]() -> Value* {
      with_aliasing(builder_.CreateAlignedStore(stored, lowest, alignment), store);
      return nullptr;
    };
    const auto streaming = [&]() -> Value* {
      with_aliasing(builder_.CreateAlignedStore(stored, lowest, Align(needed)), store)
          ->setMetadata(LLVMContext::MD_nontemporal,
                        MDNode::get(work_.context, ConstantAsMetadata::get(builder_.getInt32(1))));
      return nullptr;
    };
    choose(builder_.CreateIsNotNull(obstacles), plain, streaming, false);
    has_streaming_stores_ = true;
  }
}

void vectorizer::find_streams() {
  constexpr unsigned most_streams = 4;
  constexpr unsigned line_bytes = 64;
  if (!unit_.has_streaming_stores || !lanes_.may_stream) {
    return;
  }
  MapVector<const Value*, SmallVector<Instruction*, 2>> arrays;
  for (Instruction& instruction : instructions(item_)) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    if (pointer != nullptr && !is_in_arena(pointer)) {
      arrays[getUnderlyingObject(pointer, 0)].push_back(&instruction);
    }
  }
  for (const auto& [array, accesses] : arrays) {
    Instruction& first = *accesses.front();
    const std::uint64_t bytes = layout_.getTypeAllocSize(getLoadStoreType(&first));
    item_bytes_ += element_stride(first).value_or(0) != 0 ? bytes : 0;
    const auto fills = [&](Instruction* access) {
      return isa<StoreInst>(access) && element_stride(*access) == 1 &&
             schedule_.node_of(access->getParent()).mask_owner == 0 &&
             schedule_.loops().getLoopFor(access->getParent()) == nullptr;
    };
    if (bytes * lanes_.width >= line_bytes && isa<Argument>(array) && all_of(accesses, fills)) {
      streams_.insert(accesses.begin(), accesses.end());
    }
  }
  if (streams_.size() > most_streams) {
    streams_.clear();
  }
}

void vectorizer::widen_store(StoreInst& store) {
  const auto stride = element_stride(store);
  if (!stride || std::abs(*stride) > 1 || (*stride == 0 && lanes_.rows > 1)) {
    replicate(store);
    return;
  }
  Value* values = vector(store.getValueOperand());
  const auto from_one_lane = [&]() -> Value* {
    Value* active = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, mask_bits(explicit_mask(mask_)),
                                                   builder_.getTrue());
    insert_copy(store,
                {builder_.CreateExtractElement(values, active), scalar(store.getPointerOperand())});
    return nullptr;
  };
  const auto store_rows = [&](bool is_masked) -> Value* {
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      store_row(store, values, row, is_masked);
    }
    return nullptr;
  };
  const auto one_by_one = [&] { return replicate(store); };
  const auto regular = [&] {
    if (*stride == 0) {
      return from_one_lane();
    }
    if (mask_ == nullptr || may_touch_inactive_lanes(store) ||
        (unit_.has_mask_registers && can_mask(store))) {
      return store_rows(mask_ != nullptr);
    }
    // Without mask registers a masked store is slow, on some processors by ten times.
    return choose(
        builder_.CreateAndReduce(mask_), [&] { return store_rows(false); },
        [&] { return can_mask(store) ? store_rows(true) : one_by_one(); });
  };
  choose(has_its_shape(store.getPointerOperand()), regular, one_by_one);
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
