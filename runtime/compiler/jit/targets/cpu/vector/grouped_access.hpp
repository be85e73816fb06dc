// Gives each group of neighbouring loads or stores one vector form.
#pragma once

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/vector/access_writer.hpp"
#include "jit/targets/cpu/vector/memberwise.hpp"

namespace kiln::jit::cpu {

/// For the accesses of one block.
class group_writer : access_writer {
public:
  group_writer(lane_values& values, const vector_unit& unit, llvm::BasicBlock& block);

  /// Emits a group at its first load or its last store. False if the instruction is in none.
  bool emit(llvm::Instruction& instruction);

private:
  bool spans(llvm::Instruction& load, unsigned length) const;
  /// Returns a wide value for each of `length` neighbouring elements.
  value_list load_transposed(llvm::LoadInst& load, std::int64_t offset, unsigned length);
  /// Whether the members fill the row without a gap.
  bool is_dense(const access_group& group) const;
  llvm::Value* interleave_row(const access_group& group, unsigned row);
  bool can_mask_members(const access_group& group) const;
  llvm::Value* mask_for_members(const access_group& group, unsigned row);
  /// As `load_transposed`, for a dense group.
  value_list load_masked(const access_group& group, std::int64_t offset);
  void load_group(const access_group& group);
  void store_group(const access_group& group);

  memberwise_writer in_order_;
  std::vector<access_group> groups_;
  llvm::DenseMap<const llvm::Instruction*, const access_group*> group_of_;
};

} // namespace kiln::jit::cpu
