// Loads and stores the neighbouring elements of each lane together, and transposes them.
#include "jit/targets/cpu/vectorizer.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace kiln::jit::cpu {

using namespace llvm;

namespace {

/// Shuffles are cheapest within pieces of a register that have this size.
constexpr unsigned piece_bytes = 16;
/// Lanes this close cannot have a whole page between them.
constexpr std::int64_t longest_overrun_stride = 1024;

/// Transposes each square of `rows.size()` pieces, one from each row.
void transpose_pieces(IRBuilderBase& builder, SmallVectorImpl<Value*>& rows) {
  const unsigned side = rows.size();
  const unsigned length = cast<FixedVectorType>(rows[0]->getType())->getNumElements();
  const auto unpack = [&](Value* a, Value* b, unsigned half) {
    SmallVector<int, 16> picks;
    for (unsigned i = 0; i < length; ++i) {
      picks.push_back(i / side * side + half * side / 2 + i % side / 2 + i % 2 * length);
    }
    return builder.CreateShuffleVector(a, b, picks);
  };
  for (unsigned round = 1; round < side; round *= 2) {
    SmallVector<Value*, 4> next;
    for (unsigned i = 0; i < side; ++i) {
      next.push_back(unpack(rows[i / 2], rows[i / 2 + side / 2], i % 2));
    }
    rows = next;
  }
}

} // namespace

void vectorizer::find_groups(BasicBlock& block) {
  const auto is_scattered = [&](Instruction& access) {
    const auto stride = element_stride(access);
    return !getLoadStoreType(&access)->isPointerTy() && (!stride || std::abs(*stride) > 1);
  };
  groups_ = find_access_groups(block, is_scattered);
  group_of_.clear();
  for (const access_group& group : groups_) {
    Instruction& first = *group.members.front().access;
    const std::int64_t stride = element_stride(first).value_or(0);
    const std::uint64_t bytes = layout_.getTypeAllocSize(getLoadStoreType(&first));
    const bool is_dense = group.length == group.members.size() && stride == group.length;
    const bool transposes = (bytes == 4 || bytes == 8) && lanes_.lanes() * bytes >= piece_bytes &&
                            group.members.size() * 2 >= group.length;
    if (isa<StoreInst>(first) ? is_dense : transposes || spans(first, group.length)) {
      for (const access_group::member& each : group.members) {
        group_of_[each.access] = &group;
      }
    }
  }
}

/// Whether to load all that lies between the lanes, and pick from it.
bool vectorizer::spans(Instruction& load, unsigned length) const {
  const std::int64_t stride = element_stride(load).value_or(0);
  const bool is_small = layout_.getTypeAllocSize(load.getType()) < 4;
  return mask_ == nullptr && shapes_[getLoadStorePointerOperand(&load)].is_exact() && stride != 0 &&
         std::abs(stride) <= (is_small ? 4 : 2) && length <= lanes_.width;
}

SmallVector<Value*, 4> vectorizer::load_span(LoadInst& load, Value* start, unsigned length) {
  const std::int64_t stride = *element_stride(load);
  const std::int64_t bytes = layout_.getTypeAllocSize(load.getType());
  const int width = lanes_.width;
  const int reach = std::abs(stride) * (width - 1);
  const int total = reach + length;
  Value* lowest = advance(start, stride < 0 ? -reach * bytes : 0);
  // The last load overlaps the one before, so that it ends where the lanes' elements do.
  value_list parts;
  for (int at = 0; at < total; at += width) {
    parts.push_back(builder_.CreateAlignedLoad(FixedVectorType::get(load.getType(), width),
                                               advance(lowest, std::min(at, total - width) * bytes),
                                               Align(1)));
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

SmallVector<Value*, 4> vectorizer::load_transposed(LoadInst& load, std::int64_t offset,
                                                   unsigned length) {
  Value* address = load.getPointerOperand();
  const unsigned bytes = layout_.getTypeAllocSize(load.getType());
  const unsigned side = piece_bytes / bytes;
  value_list starts = readable_addresses(address);
  while (starts.size() < side) {
    append_range(starts, value_list(starts));
  }
  for (Value*& start : starts) {
    start = advance(start, offset);
  }
  const unsigned count = starts.size();
  const auto load_piece = [&](unsigned index, unsigned position) {
    // A short piece may run on into the next lane's elements.
    const shape form = shapes_[address];
    const bool is_followed =
        mask_ == nullptr && form.is_exact() && (index + 1) % lanes_.width != 0 && form.stride > 0 &&
        form.stride + static_cast<std::int64_t>(length) * bytes >= piece_bytes &&
        form.stride <= longest_overrun_stride;
    const unsigned size = is_followed ? side : std::min(side, length);
    Value* piece = builder_.CreateAlignedLoad(FixedVectorType::get(load.getType(), size),
                                              advance(starts[index], position * bytes), Align(1));
    return builder_.CreateShuffleVector(piece, createSequentialMask(0, size, side - size));
  };

  const unsigned per_register = std::min(unit_.bytes / bytes, count);
  value_list columns(std::max(length, side));
  for (unsigned at = 0; at < length; at += side) {
    const unsigned position = std::min<unsigned>(at, columns.size() - side);
    std::vector<value_list> registers(side);
    for (unsigned first = 0; first < count; first += per_register) {
      value_list rows;
      for (unsigned row = 0; row < side; ++row) {
        value_list pieces;
        for (unsigned index = first + row; index < first + per_register; index += side) {
          pieces.push_back(load_piece(index, position));
        }
        rows.push_back(join(pieces));
      }
      transpose_pieces(builder_, rows);
      for (unsigned column = 0; column < side; ++column) {
        registers[column].push_back(rows[column]);
      }
    }
    for (unsigned column = 0; column < side; ++column) {
      columns[position + column] =
          join(value_list(lanes_.lanes() / count, join(registers[column])));
    }
  }
  return columns;
}

void vectorizer::load_group(const access_group& group) {
  auto& first = cast<LoadInst>(*group.members.front().access);
  const std::int64_t offset = -static_cast<std::int64_t>(group.members.front().position *
                                                         layout_.getTypeAllocSize(first.getType()));
  value_list columns;
  if (spans(first, group.length)) {
    std::vector<value_list> rows(group.length);
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      Value* start = advance(scalar(first.getPointerOperand(), row), offset);
      for (auto [column, part] : zip(rows, load_span(first, start, group.length))) {
        column.push_back(part);
      }
    }
    for (const value_list& column : rows) {
      columns.push_back(join(column));
    }
  } else {
    columns = load_transposed(first, offset, group.length);
  }
  for (const auto& [access, position] : group.members) {
    vectors_[access] = builder_.CreateBitCast(columns[position], wide_type(access->getType()));
  }
}

/// The group has no gaps, and nor has the row.
void vectorizer::store_group(const access_group& group) {
  auto& first = cast<StoreInst>(*group.members.front().access);
  Type* type = getLoadStoreType(&first);
  const auto interleaved = [&]() -> Value* {
    const std::int64_t offset = group.members.front().position * layout_.getTypeAllocSize(type);
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      value_list columns(group.length);
      for (const auto& [access, position] : group.members) {
        Value* values = builder_.CreateBitCast(vector(access->getOperand(0)), wide_type(type));
        columns[position] = row_of(values, row);
      }
      builder_.CreateAlignedStore(
          builder_.CreateShuffleVector(join(columns),
                                       createInterleaveMask(lanes_.width, group.length)),
          advance(scalar(first.getPointerOperand(), row), -offset), Align(1));
    }
    return nullptr;
  };
  const auto one_by_one = [&]() -> Value* {
    for (const access_group::member& each : group.members) {
      replicate(*each.access);
    }
    return nullptr;
  };
  Value* is_regular = has_its_shape(first.getPointerOperand());
  if (mask_ != nullptr) {
    is_regular = builder_.CreateAnd(is_regular, builder_.CreateAndReduce(mask_));
  }
  choose(is_regular, interleaved, one_by_one);
}

} // namespace kiln::jit::cpu
