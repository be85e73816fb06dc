// Finds loads or stores of neighbouring elements, such as a structure's members, that can be one.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <vector>

namespace kiln::jit::cpu {

/// At least two accesses of one size in one block. The loads may all happen at the first, the
/// stores at the last.
struct access_group {
  struct member {
    llvm::Instruction* access;
    unsigned position; ///< In elements from the lowest.
  };

  llvm::SmallVector<member, 4> members; ///< In program order.
  unsigned length = 0;                  ///< From the lowest element to the highest, with any gaps.
};

/// Whether a vector of the accessed type is laid out like an array, and may stand in for it.
bool is_plain_access(llvm::Instruction& access);

/// How many bytes the access's address advances in each iteration, if that is a constant.
std::optional<std::int64_t> step_per_iteration(llvm::Instruction& access, const llvm::Loop& loop);

std::vector<access_group>
find_access_groups(llvm::BasicBlock& block, llvm::function_ref<bool(llvm::Instruction&)> is_wanted);

} // namespace kiln::jit::cpu
