// Chooses between a wide load, a masked one and a gather, by the shape of the address.
#include "jit/targets/cpu/vector/loads.hpp"

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/costs.hpp"
#include "jit/targets/cpu/vector/access_writer.hpp"
#include "jit/targets/cpu/vector/arithmetic.hpp"
#include "jit/targets/cpu/vector/replicate.hpp"

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

class load_writer : access_writer {
public:
  load_writer(lane_values& values, const vector_unit& unit) : access_writer(values, unit) {}

  Value* widen_load(LoadInst& load) {
    const auto stride = element_stride(load);
    if (!stride ||
        std::abs(*stride) > (builder_.mask == nullptr ? cost::longest_spanned_stride : 1)) {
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
          return made.is_doubtful && !made.is_in_long_chain ? gather(load)
                                                            : replicate(values_, load);
        });
  }

private:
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

  Value* gather(LoadInst& load) {
    Value* address = load.getPointerOperand();
    const std::uint64_t bytes = layout_.getTypeAllocSize(load.getType());
    if (!is_plain_access(load)) {
      return replicate(values_, load);
    }
    if (unit_.has_fast_gather && lanes_.lanes() >= 4 && (bytes == 4 || bytes == 8)) {
      // The code generator finds a scalar base and narrow indices only next to the gather.
      auto* indexing = dyn_cast<GetElementPtrInst>(address);
      Value* addresses = indexing != nullptr && !shapes_[address].is_exact()
                             ? widen(values_, *indexing)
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
