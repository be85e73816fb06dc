// Gives each group of neighbouring loads or stores one vector form.
#pragma once

#include "jit/targets/cpu/access_groups.hpp"
#include "jit/targets/cpu/vector/access_writer.hpp"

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
  void load_group(const access_group& group);
  void store_group(const access_group& group);

  std::vector<access_group> groups_;
  llvm::DenseMap<const llvm::Instruction*, const access_group*> group_of_;
};

} // namespace kiln::jit::cpu
