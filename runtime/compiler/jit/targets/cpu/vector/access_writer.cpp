// Finds where a bundle's lanes lie in memory, and which bytes an access may touch.
#include "jit/targets/cpu/vector/access_writer.hpp"

#include "jit/targets/cpu/access_groups.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

std::optional<std::int64_t> access_writer::element_stride(Instruction& access) const {
  const shape address = shapes_[getLoadStorePointerOperand(&access)];
  const auto bytes = static_cast<std::int64_t>(layout_.getTypeAllocSize(getLoadStoreType(&access)));
  if (!is_plain_access(access) || !address.is_strided || address.stride % bytes != 0) {
    return std::nullopt;
  }
  return address.stride / bytes;
}

/// The arena belongs to this thread and has margins. With one row, some lane is active and in it.
bool access_writer::may_touch_inactive_lanes(Instruction& access) const {
  return lanes_.rows == 1 && is_in_arena(getLoadStorePointerOperand(&access));
}

bool access_writer::can_mask(Instruction& access) const {
  const std::uint64_t bytes = layout_.getTypeAllocSize(getLoadStoreType(&access));
  return bytes >= unit_.masked_element_bytes && bytes <= sizeof(std::uint64_t);
}

value_list access_writer::readable_addresses(Value* address) {
  value_list addresses;
  if (builder_.mask == nullptr) {
    for (unsigned index = 0; index < (shapes_[address].same_rows ? lanes_.width : lanes_.lanes());
         ++index) {
      addresses.push_back(values_.lane(address, index));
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
  Value* values = values_.vector(source);
  Value* active = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, builder_.mask_bits(builder_.mask),
                                                 builder_.getTrue());
  values =
      builder_.blend(builder_.mask, values,
                     builder_.splat(builder_.CreateExtractElement(values, active), lanes_.lanes()));
  for (unsigned index = 0; index < lanes_.lanes(); ++index) {
    Value* value = builder_.CreateExtractElement(values, index);
    for (const Use* link : reverse(chain)) {
      value_list operands;
      for (const Use& each : link->getUser()->operands()) {
        operands.push_back(&each == link ? value : values_.scalar(each));
      }
      value = builder_.insert_copy(*cast<Instruction>(link->getUser()), operands);
    }
    addresses.push_back(value);
  }
  return addresses;
}

value_list access_writer::load_span(LoadInst& load, Value* start, unsigned length) {
  const std::int64_t stride = *element_stride(load);
  const std::int64_t bytes = layout_.getTypeAllocSize(load.getType());
  const int width = lanes_.width;
  const int reach = std::abs(stride) * (width - 1);
  const int total = reach + length;
  Value* lowest = builder_.advance(start, stride < 0 ? -reach * bytes : 0);
  // The last load overlaps the one before, so that it ends where the lanes' elements do.
  value_list parts;
  for (int at = 0; at < total; at += width) {
    parts.push_back(builder_.CreateAlignedLoad(
        FixedVectorType::get(load.getType(), width),
        builder_.advance(lowest, std::min(at, total - width) * bytes), Align(1)));
  }
  const int last = (parts.size() - 1) * width;
  Value* all = parts.size() == 1 ? parts.front() : concatenateVectors(builder_, parts);
  value_list columns;
  for (int position = 0; position < static_cast<int>(length); ++position) {
    SmallVector<int, 32> picks;
    for (int index = 0; index < width; ++index) {
      const int at = (stride < 0 ? reach : 0) + index * stride + position;
      picks.push_back(at < last ? at : at + last + width - total);
    }
    columns.push_back(builder_.CreateShuffleVector(all, picks));
  }
  return columns;
}

Instruction* access_writer::with_aliasing(Instruction* access, const Instruction& model) {
  access->setAAMetadata(model.getAAMetadata());
  return access;
}

} // namespace kiln::jit::cpu
