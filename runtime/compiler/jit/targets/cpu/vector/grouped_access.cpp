// Loads and stores the neighbouring elements of each lane together, and transposes them.
#include "jit/targets/cpu/vector/grouped_access.hpp"

#include "jit/targets/cpu/vector/replicate.hpp"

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

group_writer::group_writer(lane_values& values, const vector_unit& unit, BasicBlock& block)
    : access_writer(values, unit) {
  const auto is_scattered = [&](Instruction& access) {
    const auto stride = element_stride(access);
    return !getLoadStoreType(&access)->isPointerTy() && (!stride || std::abs(*stride) > 1);
  };
  groups_ = find_access_groups(block, is_scattered);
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

bool group_writer::emit(Instruction& instruction) {
  const access_group* group = group_of_.lookup(&instruction);
  if (group == nullptr) {
    return false;
  }
  if (isa<LoadInst>(instruction) && &instruction == group->members.front().access) {
    load_group(*group);
  } else if (isa<StoreInst>(instruction) && &instruction == group->members.back().access) {
    store_group(*group);
  }
  return true;
}

/// Whether to load all that lies between the lanes, and pick from it.
bool group_writer::spans(Instruction& load, unsigned length) const {
  const std::int64_t stride = element_stride(load).value_or(0);
  const bool is_small = layout_.getTypeAllocSize(load.getType()) < 4;
  return builder_.mask == nullptr && shapes_[getLoadStorePointerOperand(&load)].is_exact() &&
         stride != 0 && std::abs(stride) <= (is_small ? 4 : 2) && length <= lanes_.width;
}

value_list group_writer::load_transposed(LoadInst& load, std::int64_t offset, unsigned length) {
  Value* address = load.getPointerOperand();
  const unsigned bytes = layout_.getTypeAllocSize(load.getType());
  const unsigned side = piece_bytes / bytes;
  value_list starts = readable_addresses(address);
  while (starts.size() < side) {
    append_range(starts, value_list(starts));
  }
  for (Value*& start : starts) {
    start = builder_.advance(start, offset);
  }
  const unsigned count = starts.size();
  const auto load_piece = [&](unsigned index, unsigned position) {
    // A short piece may run on into the next lane's elements.
    const shape form = shapes_[address];
    const bool is_followed =
        builder_.mask == nullptr && form.is_exact() && (index + 1) % lanes_.width != 0 &&
        form.stride > 0 && form.stride + static_cast<std::int64_t>(length) * bytes >= piece_bytes &&
        form.stride <= longest_overrun_stride;
    const unsigned size = is_followed ? side : std::min(side, length);
    Value* piece =
        builder_.CreateAlignedLoad(FixedVectorType::get(load.getType(), size),
                                   builder_.advance(starts[index], position * bytes), Align(1));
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
        rows.push_back(builder_.join(pieces));
      }
      transpose_pieces(builder_, rows);
      for (unsigned column = 0; column < side; ++column) {
        registers[column].push_back(rows[column]);
      }
    }
    for (unsigned column = 0; column < side; ++column) {
      columns[position + column] =
          builder_.join(value_list(lanes_.lanes() / count, builder_.join(registers[column])));
    }
  }
  return columns;
}

void group_writer::load_group(const access_group& group) {
  auto& first = cast<LoadInst>(*group.members.front().access);
  const std::int64_t offset = -static_cast<std::int64_t>(group.members.front().position *
                                                         layout_.getTypeAllocSize(first.getType()));
  value_list columns;
  if (spans(first, group.length)) {
    std::vector<value_list> rows(group.length);
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      Value* start = builder_.advance(values_.scalar(first.getPointerOperand(), row), offset);
      for (auto [column, part] : zip(rows, load_span(first, start, group.length))) {
        column.push_back(part);
      }
    }
    for (const value_list& column : rows) {
      columns.push_back(builder_.join(column));
    }
  } else {
    columns = load_transposed(first, offset, group.length);
  }
  for (const auto& [access, position] : group.members) {
    values_.set_vector(
        access, builder_.CreateBitCast(columns[position], builder_.wide_type(access->getType())));
  }
}

/// The group has no gaps, and nor has the row.
void group_writer::store_group(const access_group& group) {
  auto& first = cast<StoreInst>(*group.members.front().access);
  Type* type = getLoadStoreType(&first);
  const auto interleaved = [&]() -> Value* {
    const std::int64_t offset = group.members.front().position * layout_.getTypeAllocSize(type);
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      value_list columns(group.length);
      for (const auto& [access, position] : group.members) {
        Value* values =
            builder_.CreateBitCast(values_.vector(access->getOperand(0)), builder_.wide_type(type));
        columns[position] = builder_.row_of(values, row);
      }
      builder_.CreateAlignedStore(
          builder_.CreateShuffleVector(builder_.join(columns),
                                       createInterleaveMask(lanes_.width, group.length)),
          builder_.advance(values_.scalar(first.getPointerOperand(), row), -offset), Align(1));
    }
    return nullptr;
  };
  const auto one_by_one = [&]() -> Value* {
    for (const access_group::member& each : group.members) {
      replicate(values_, *each.access);
    }
    return nullptr;
  };
  Value* is_regular = values_.has_its_shape(first.getPointerOperand());
  if (builder_.mask != nullptr) {
    is_regular = builder_.CreateAnd(is_regular, builder_.CreateAndReduce(builder_.mask));
  }
  values_.choose(is_regular, interleaved, one_by_one);
}

} // namespace kiln::jit::cpu
