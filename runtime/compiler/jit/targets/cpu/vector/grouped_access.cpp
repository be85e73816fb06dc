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

/// By position. Null in a gap.
value_list members_of(const access_group& group) {
  value_list members(group.length);
  for (const auto& [access, position] : group.members) {
    members[position] = access;
  }
  return members;
}

} // namespace

group_writer::group_writer(lane_values& values, const vector_unit& unit, BasicBlock& block)
    : access_writer(values, unit), in_order_(values) {
  const auto is_scattered = [&](Instruction& access) {
    const auto stride = element_stride(access);
    return !getLoadStoreType(&access)->isPointerTy() && (!stride || std::abs(*stride) > 1);
  };
  groups_ = find_access_groups(block, is_scattered);
  for (const access_group& group : groups_) {
    Instruction& first = *group.members.front().access;
    const std::uint64_t bytes = layout_.getTypeAllocSize(getLoadStoreType(&first));
    const bool transposes = (bytes == 4 || bytes == 8) && lanes_.lanes() * bytes >= piece_bytes &&
                            group.members.size() * 2 >= group.length;
    if (isa<StoreInst>(first) ? is_dense(group) : transposes || spans(first, group.length)) {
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
    Value* start = builder_.advance(starts[index], position * bytes);
    // The code generator would take a vector of three through the integer registers.
    const unsigned even = bit_floor(size);
    Value* piece = builder_.CreateShuffleVector(
        builder_.CreateAlignedLoad(FixedVectorType::get(load.getType(), even), start, Align(1)),
        createSequentialMask(0, even, side - even));
    if (even != size) {
      Value* last = builder_.advance(start, even * bytes);
      piece = builder_.CreateInsertElement(
          piece, builder_.CreateAlignedLoad(load.getType(), last, Align(1)), even);
    }
    return piece;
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

bool group_writer::can_mask_members(const access_group& group) const {
  // With more members, shuffling them and their masks costs more than going lane by lane.
  constexpr unsigned most_members = 4;
  return group.length <= most_members && can_mask(*group.members.front().access);
}

Value* group_writer::mask_for_members(const access_group& group, unsigned row) {
  return builder_.CreateShuffleVector(builder_.row_of(builder_.mask, row),
                                      createReplicatedMask(group.length, lanes_.width));
}

value_list group_writer::load_masked(const access_group& group, std::int64_t offset) {
  auto& first = cast<LoadInst>(*group.members.front().access);
  value_list rows;
  for (unsigned row = 0; row < lanes_.rows; ++row) {
    rows.push_back(builder_.CreateMaskedLoad(
        FixedVectorType::get(first.getType(), lanes_.width * group.length),
        builder_.advance(values_.scalar(first.getPointerOperand(), row), offset), Align(1),
        mask_for_members(group, row)));
  }
  Value* all = builder_.join(rows);
  value_list columns;
  for (unsigned position = 0; position < group.length; ++position) {
    columns.push_back(builder_.CreateShuffleVector(
        all, createStrideMask(position, group.length, lanes_.lanes())));
  }
  return columns;
}

void group_writer::load_group(const access_group& group) {
  auto& first = cast<LoadInst>(*group.members.front().access);
  const std::int64_t offset = -static_cast<std::int64_t>(group.members.front().position *
                                                         layout_.getTypeAllocSize(first.getType()));
  if (builder_.mask == nullptr && shapes_[first.getPointerOperand()].is_exact() &&
      is_dense(group)) {
    // Unless a store has a use for them, these go as dead code.
    value_list rows;
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      rows.push_back(builder_.CreateAlignedLoad(
          FixedVectorType::get(first.getType(), lanes_.width * group.length),
          builder_.advance(values_.scalar(first.getPointerOperand(), row), offset), Align(1)));
    }
    in_order_.add_loads(members_of(group), builder_.join(rows));
  }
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
  } else if (builder_.mask != nullptr && shapes_[first.getPointerOperand()].is_exact() &&
             is_dense(group) && can_mask_members(group)) {
    columns = load_masked(group, offset);
  } else {
    columns = load_transposed(first, offset, group.length);
  }
  for (const auto& [access, position] : group.members) {
    values_.set_vector(
        access, builder_.CreateBitCast(columns[position], builder_.wide_type(access->getType())));
  }
}

Value* group_writer::interleave_row(const access_group& group, unsigned row) {
  Type* type = builder_.wide_type(getLoadStoreType(group.members.front().access));
  value_list columns(group.length);
  for (const auto& [access, position] : group.members) {
    columns[position] =
        builder_.row_of(builder_.CreateBitCast(values_.vector(access->getOperand(0)), type), row);
  }
  return builder_.CreateShuffleVector(builder_.join(columns),
                                      createInterleaveMask(lanes_.width, group.length));
}

bool group_writer::is_dense(const access_group& group) const {
  return group.length == group.members.size() && !is_contained(members_of(group), nullptr) &&
         element_stride(*group.members.front().access) == group.length;
}

/// The group has no gaps, and nor has the row.
void group_writer::store_group(const access_group& group) {
  auto& first = cast<StoreInst>(*group.members.front().access);
  Type* type = getLoadStoreType(&first);
  const std::int64_t offset = group.members.front().position * layout_.getTypeAllocSize(type);
  const auto store_rows = [&](bool is_masked) -> Value* {
    Value* all = in_order_.stored_by(members_of(group));
    const unsigned length = lanes_.width * group.length;
    for (unsigned row = 0; row < lanes_.rows; ++row) {
      Value* stored =
          all != nullptr
              ? builder_.CreateShuffleVector(all, createSequentialMask(row * length, length, 0))
              : interleave_row(group, row);
      Value* start = builder_.advance(values_.scalar(first.getPointerOperand(), row), -offset);
      if (is_masked) {
        builder_.CreateMaskedStore(stored, start, Align(1), mask_for_members(group, row));
      } else {
        builder_.CreateAlignedStore(stored, start, Align(1));
      }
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
  // Without mask registers, a masked store takes as long as the lanes' own.
  const bool is_masked =
      builder_.mask != nullptr && unit_.has_mask_registers && can_mask_members(group);
  if (builder_.mask != nullptr && !is_masked) {
    is_regular = builder_.CreateAnd(is_regular, builder_.CreateAndReduce(builder_.mask));
  }
  values_.choose(is_regular, [&] { return store_rows(is_masked); }, one_by_one);
}

} // namespace kiln::jit::cpu
