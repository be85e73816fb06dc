// Chooses between a wide load, a masked one and a gather, by the shape of the address.
#include "jit/targets/cpu/vector/loads.hpp"

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/costs.hpp"
#include "jit/targets/cpu/likely_steps.hpp"
#include "jit/targets/cpu/vector/access_writer.hpp"
#include "jit/targets/cpu/vector/arithmetic.hpp"
#include "jit/targets/cpu/vector/replicate.hpp"

#include <kiln/abi/intrinsics.hpp>

#include <llvm/Analysis/ValueTracking.h>

#include <llvm/IR/InstIterator.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

class load_writer : access_writer {
public:
  load_writer(lane_values& values, const vector_unit& unit) : access_writer(values, unit) {}

  Value* widen_load(LoadInst& load) {
    const auto stride = element_stride(load);
    if (!stride) {
      return load_irregular(load);
    }
    if (std::abs(*stride) > (builder_.mask == nullptr ? cost::longest_spanned_stride : 1)) {
      return gather(load);
    }
    Value* address = load.getPointerOperand();
    const auto load_rows = [&](Value* mask) {
      Value* const outer = std::exchange(builder_.mask, mask);
      value_list rows;
      for (unsigned row = 0; row < lanes_.rows; ++row) {
        const bool repeats = row != 0 && mask == nullptr && shapes_[address].same_rows;
        rows.push_back(repeats ? rows.front() : load_row(load, row));
      }
      builder_.mask = outer;
      return builder_.join(rows);
    };
    const bool is_unmasked = builder_.mask == nullptr || may_touch_inactive_lanes(load) ||
                             (*stride == 0 && lanes_.rows == 1);
    const bool is_masked = !is_unmasked && std::abs(*stride) == 1 && can_mask(load);
    Value* is_regular = values_.has_its_shape(address);
    if (!is_unmasked && !is_masked) {
      is_regular = builder_.CreateAnd(is_regular, builder_.CreateAndReduce(builder_.mask));
    }
    // A loop over the lanes is slower than a gather, and far shorter.
    const guess made = values_.guess_about(address);
    return values_.choose(
        is_regular, [&] { return load_rows(is_masked ? builder_.mask : nullptr); },
        [&] {
          return made.is_doubtful && !made.is_in_long_chain && !is_crowded(load)
                     ? gather(load)
                     : replicate(values_, load);
        });
  }

private:
  /// Whether lanes written out for each failed guess would be most of the time to compile, as in a
  /// library's scan over warps.
  bool is_crowded(const LoadInst& load) const {
    constexpr unsigned most_lane_instructions = 400 * 32;
    return !unit_.has_fast_gather && lanes_.lanes() >= abi::warp_size &&
           hasNItemsOrMore(instructions(load.getFunction()),
                           most_lane_instructions / lanes_.lanes());
  }

  Value* load_row(LoadInst& load, unsigned row) {
    const std::int64_t stride = *element_stride(load);
    Value* address = load.getPointerOperand();
    if (stride == 0) {
      return builder_.splat(builder_.insert_copy(load, values_.scalar(address, row)), lanes_.width);
    }
    if (std::abs(stride) > 1) {
      return load_span(load, values_.scalar(address, row), 1).front();
    }
    const auto in_order = [&](Value* wide) {
      return stride < 0 ? builder_.CreateVectorReverse(wide) : wide;
    };
    Value* lowest = stride > 0 ? values_.scalar(address, row) : values_.last_in_row(address, row);
    auto* type = FixedVectorType::get(load.getType(), lanes_.width);
    const Align alignment = commonAlignment(load.getAlign(), shapes_[address].stride);
    if (builder_.mask == nullptr) {
      return in_order(with_aliasing(builder_.CreateAlignedLoad(type, lowest, alignment), load));
    }
    return in_order(builder_.CreateMaskedLoad(type, lowest, alignment,
                                              in_order(builder_.row_of(builder_.mask, row))));
  }

  Value* load_irregular(LoadInst& load) {
    auto* address = dyn_cast<GetElementPtrInst>(load.getPointerOperand());
    const bool is_element = address != nullptr && address->getNumIndices() == 1 &&
                            layout_.getTypeAllocSize(address->getSourceElementType()) ==
                                layout_.getTypeAllocSize(load.getType());
    Value* index =
        is_element && lanes_.rows == 1 && is_plain_access(load) ? narrow_index(*address) : nullptr;
    const auto step = index != nullptr ? likely_step(shapes_, index) : std::nullopt;
    return step == 0 || (step == 1 && (builder_.mask == nullptr || can_mask(load)))
               ? load_if_regular(load, index, *step)
               : gather(load);
  }

  /// For `array[index]`: tests whether the active lanes' indices grow by `step`, which is 0 or 1.
  Value* load_if_regular(LoadInst& load, Value* index, std::int64_t step) {
    Type* word = builder_.getInt32Ty();
    // Where each lane would have the row start. An inactive lane may hold poison.
    Value* starts = builder_.CreateSub(
        builder_.CreateSExtOrTrunc(values_.vector(index), builder_.wide_type(word)),
        builder_.steps(word, step));
    Value* active = builder_.CreateBinaryIntrinsic(
        Intrinsic::cttz, builder_.mask_bits(builder_.explicit_mask(builder_.mask)),
        builder_.getTrue());
    Value* start = builder_.CreateExtractElement(starts, active);
    Value* agree = builder_.CreateICmpEQ(starts, builder_.splat(start, lanes_.width));
    agree = builder_.blend(builder_.mask, agree, builder_.explicit_mask(nullptr));
    Value* cannot_wrap = builder_.CreateICmpSLT(start, builder_.getInt32(INT32_MAX - lanes_.width));
    const auto load_row = [&]() -> Value* {
      Value* array = values_.scalar(cast<User>(load.getPointerOperand())->getOperand(0));
      Value* first = builder_.CreateGEP(load.getType(), array, start);
      Type* type = builder_.wide_type(load.getType());
      if (step == 0) {
        return builder_.splat(builder_.insert_copy(load, first), lanes_.width);
      }
      return builder_.mask != nullptr
                 ? builder_.CreateMaskedLoad(type, first, Align(1), builder_.mask)
                 : with_aliasing(builder_.CreateAlignedLoad(type, first, Align(1)), load);
    };
    return values_.choose(
        builder_.CreateAnd(builder_.CreateAndReduce(agree), cannot_wrap), load_row,
        [&] { return gather(load); }, false);
  }

  /// If only the last index differs between lanes, and 32 signed bits hold it: that, or what it was
  /// extended from. A gather with longer indices takes twice the instructions.
  Value* narrow_index(GetElementPtrInst& address) const {
    const auto is_uniform = [&](const Value* each) { return shapes_[each].is_uniform(); };
    Value* index = address.getOperand(address.getNumOperands() - 1);
    if (!all_of(drop_end(address.operand_values()), is_uniform)) {
      return nullptr;
    }
    const auto* extension = dyn_cast<ZExtInst>(index);
    if (extension != nullptr && extension->hasNonNeg() && extension->getSrcTy()->isIntegerTy(32)) {
      return extension->getOperand(0);
    }
    return ComputeMaxSignificantBits(index, layout_) <= 32 ? index : nullptr;
  }

  Value* with_signed_index(GetElementPtrInst& address, Value* index) {
    value_list indices;
    for (Value* each : drop_end(address.indices())) {
      indices.push_back(values_.scalar(each));
    }
    indices.push_back(builder_.CreateSExtOrTrunc(values_.vector(index),
                                                 builder_.wide_type(builder_.getInt32Ty())));
    return builder_.CreateGEP(address.getSourceElementType(),
                              values_.scalar(address.getPointerOperand()), indices);
  }

  Value* gather(LoadInst& load) {
    Value* address = load.getPointerOperand();
    const std::uint64_t bytes = layout_.getTypeAllocSize(load.getType());
    if (!is_plain_access(load)) {
      return replicate(values_, load);
    }
    auto* indexing = shapes_[address].is_exact() ? nullptr : dyn_cast<GetElementPtrInst>(address);
    Value* narrow = indexing != nullptr ? narrow_index(*indexing) : nullptr;
    const bool is_fast = unit_.has_fast_gather
                             ? bytes == 4 || bytes == 8
                             : unit_.has_fast_masked_gather && builder_.mask != nullptr &&
                                   bytes == 4 && narrow != nullptr;
    if (is_fast && lanes_.lanes() >= 4) {
      // The code generator finds a scalar base and narrow indices only next to the gather.
      Value* addresses = narrow != nullptr     ? with_signed_index(*indexing, narrow)
                         : indexing != nullptr ? widen(values_, *indexing)
                                               : values_.vector(address);
      return builder_.CreateMaskedGather(builder_.wide_type(load.getType()), addresses,
                                         load.getAlign(), builder_.mask);
    }
    const value_list addresses = readable_addresses(address);
    Value* result = PoisonValue::get(FixedVectorType::get(load.getType(), addresses.size()));
    for (const auto [index, each] : enumerate(addresses)) {
      result = builder_.CreateInsertElement(result, builder_.insert_copy(load, each), index);
    }
    return builder_.join(value_list(lanes_.lanes() / addresses.size(), result));
  }
};

} // namespace

Value* widen_load(lane_values& values, const vector_unit& unit, LoadInst& load) {
  return load_writer(values, unit).widen_load(load);
}

} // namespace kiln::jit::cpu
