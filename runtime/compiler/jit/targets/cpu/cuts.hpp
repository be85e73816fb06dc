// Chooses the places where a work-item stops, so that the others of its group can run.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace kiln::jit::cpu {

/// In the order in which stopped items go on.
enum class cut_kind : std::uint8_t {
  wait,      ///< Before a loop that may wait for another item. The item goes on in its turn.
  join,      ///< Before code that many regions share. Likewise.
  sub_group, ///< It goes on when its sub-group has come.
  group      ///< It goes on when its group has come.
};

/// An empty block, and its successor.
struct cut {
  cut_kind kind;
  llvm::BasicBlock* suspend;
  llvm::BasicBlock* resume;
};

struct cut_list {
  std::vector<cut> cuts; ///< Sorted by kind.
  /// The blocks that some items of a group may run while others are still in an earlier region.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> out_of_step;
};

/// Replaces barriers and pauses by cuts, and sub-group barriers too if `at_sub_groups`. `item` must
/// suit `schedule`, and still does afterwards.
cut_list make_cuts(llvm::Function& item, bool at_sub_groups);

} // namespace kiln::jit::cpu
