// Chooses between a wide store, a masked one, one that bypasses the caches and single stores.
#include "jit/targets/cpu/vector/stores.hpp"

#include "jit/targets/cpu/vector/replicate.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

constexpr unsigned line_bytes = 64;

} // namespace

store_writer::store_writer(lane_values& values, const vector_unit& unit, Function& item)
    : access_writer(values, unit) {
  find_fills(item);
}

void store_writer::find_fills(Function& item) {
  // Each takes one of the few buffers in which a core combines writes.
  constexpr unsigned most_fills = 4;
  // The ends of rows often get ordinary stores, and so near those the others are very slow. A flat
  // id that is taken apart has rows of unknown length.
  const auto steering = find_steering_values(item);
  const auto finds_row = [&](const Instruction& each) {
    return steering.contains(&each) &&
           (each.isIntDivRem() || isa<LShrOperator, AShrOperator>(each)) &&
           shapes_[each.getOperand(0)].stride != 0 &&
           (each.isIntDivRem() || shapes_[&each].stride == 0);
  };
  if (!lanes_.may_bypass_caches || any_of(instructions(item), finds_row)) {
    return;
  }
  MapVector<const Value*, SmallVector<Instruction*, 2>> arrays;
  for (Instruction& instruction : instructions(item)) {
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
             shapes_.schedule().node_of(access->getParent()).mask_owner == 0 &&
             shapes_.schedule().loops().getLoopFor(access->getParent()) == nullptr;
    };
    if (bytes * lanes_.width >= line_bytes && isa<Argument>(array) && all_of(accesses, fills)) {
      fills_.insert(accesses.begin(), accesses.end());
    }
  }
  if (fills_.size() > most_fills) {
    fills_.clear();
  }
}

void store_writer::store_row(StoreInst& store, Value* values, unsigned row, bool is_masked) {
  Value* address = store.getPointerOperand();
  const bool is_reversed = shapes_[address].stride < 0;
  const auto in_memory_order = [&](Value* wide) {
    return is_reversed ? builder_.CreateVectorReverse(builder_.row_of(wide, row))
                       : builder_.row_of(wide, row);
  };
  Value* lowest = is_reversed ? values_.last_in_row(address, row) : values_.scalar(address, row);
  const Align alignment = commonAlignment(store.getAlign(), shapes_[address].stride);
  Value* stored = in_memory_order(values);
  if (is_masked && !may_touch_inactive_lanes(store)) {
    builder_.CreateMaskedStore(stored, lowest, alignment, in_memory_order(builder_.mask));
  } else if (is_masked) {
    Value* before = builder_.CreateAlignedLoad(stored->getType(), lowest, alignment);
    builder_.CreateAlignedStore(builder_.blend(in_memory_order(builder_.mask), stored, before),
                                lowest, alignment);
  } else if (!fills_.contains(&store)) {
    with_aliasing(builder_.CreateAlignedStore(stored, lowest, alignment), store);
  } else {
    // Bypassing the caches saves reading each line before it is overwritten. Where rows have
    // ends, a line must not be shared with a bundle that stores in the ordinary way.
    const std::uint64_t needed = values_.work().job.dimensions == 1 ? 16 : line_bytes;
    Value* overflows = builder_.CreateICmpULT(builder_.argument(item_argument::cached_bytes),
                                              builder_.getInt64(item_bytes_));
    Value* obstacles = builder_.CreateAnd(
        builder_.CreatePtrToInt(lowest, builder_.getInt64Ty()),
        builder_.CreateSelect(overflows, builder_.getInt64(needed - 1), builder_.getInt64(-1)));
    const auto plain = [&]() -> Value* {
      with_aliasing(builder_.CreateAlignedStore(stored, lowest, alignment), store);
      return nullptr;
    };
    const auto nontemporal = [&]() -> Value* {
      with_aliasing(builder_.CreateAlignedStore(stored, lowest, Align(needed)), store)
          ->setMetadata(
              LLVMContext::MD_nontemporal,
              MDNode::get(builder_.getContext(), ConstantAsMetadata::get(builder_.getInt32(1))));
      return nullptr;
    };
    values_.choose(builder_.CreateIsNotNull(obstacles), plain, nontemporal, false);
    has_nontemporal_stores_ = true;
  }
}

void store_writer::widen_store(StoreInst& store) {
  const auto stride = element_stride(store);
  if (!stride || std::abs(*stride) > 1 || (*stride == 0 && lanes_.rows > 1)) {
    replicate(values_, store);
    return;
  }
  Value* values = values_.vector(store.getValueOperand());
  const auto from_one_lane = [&]() -> Value* {
    Value* active = builder_.CreateBinaryIntrinsic(
        Intrinsic::cttz, builder_.mask_bits(builder_.explicit_mask(builder_.mask)),
        builder_.getTrue());
    builder_.insert_copy(store, {builder_.CreateExtractElement(values, active),
                                 values_.scalar(store.getPointerOperand())});
    return nullptr;
  };
  const auto store_rows = [&](bool is_masked) -> Value* {
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      store_row(store, values, row, is_masked);
    }
    return nullptr;
  };
  const auto one_by_one = [&] { return replicate(values_, store); };
  const auto regular = [&] {
    if (*stride == 0) {
      return from_one_lane();
    }
    if (builder_.mask == nullptr || may_touch_inactive_lanes(store) ||
        (unit_.has_mask_registers && can_mask(store))) {
      return store_rows(builder_.mask != nullptr);
    }
    // Without mask registers a masked store is slow, on some processors by ten times.
    return values_.choose(
        builder_.CreateAndReduce(builder_.mask), [&] { return store_rows(false); },
        [&] { return can_mask(store) ? store_rows(true) : one_by_one(); });
  };
  values_.choose(values_.has_its_shape(store.getPointerOperand()), regular, one_by_one);
}

} // namespace kiln::jit::cpu
