// The order in which a bundle of lanes runs a function's blocks when some branches diverge.
//
// This is partial linearisation (Moll and Hack, PLDI 2018). Blocks get one topological order that
// keeps each loop and each dominator subtree together. A divergent branch makes lanes wait at its
// targets, and control always moves to the earliest node at which lanes may wait. Uniform branches
// stay branches.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <set>
#include <vector>

namespace kiln::jit::cpu {

/// `bool every_lane(bool)`: whether the whole bundle is active and the argument is true throughout.
llvm::FunctionCallee declare_every_lane(llvm::Module& module);
bool is_every_lane_call(const llvm::Value* value);
/// `T first_lane(T)`: the base of an integer whose shape is exact, and the same in every row.
llvm::FunctionCallee declare_first_lane(llvm::Module& module, llvm::Type* type);
bool is_first_lane_call(const llvm::Value* value);

/// Whether the only way to it is marked as unlikely.
bool is_rare(const llvm::BasicBlock& block);

/// Needs a reducible function without switches, with one return and loops in simplified form.
class schedule {
public:
  static constexpr unsigned none = ~0U;

  /// A block, or the end of a loop's iteration. Only a divergent loop runs the latter: lanes wait
  /// there to go round again.
  struct node {
    llvm::BasicBlock* block = nullptr;
    llvm::Loop* loop = nullptr; ///< The innermost.
    /// The last node to run before this one on every path, in the same iteration of `loop`.
    unsigned anchor = none;

    std::set<unsigned> waiting; ///< The later nodes at which lanes may wait while this one runs.
    bool is_deferred = false;   ///< Lanes may wait here, and it may be reached without any.
    bool is_merge = false;      ///< Lanes may arrive at different times.
    unsigned mask_owner = none; ///< The earliest node that always has the same lanes.
  };

  explicit schedule(llvm::Function& function);

  /// Call `update` after adding branches. False if it was known.
  bool add_divergent_branch(const llvm::BasicBlock* block);
  void update();

  bool is_divergent(const llvm::BasicBlock* block) const { return branches_.contains(block); }
  bool is_divergent(const llvm::Loop* loop) const { return divergent_loops_.contains(loop); }

  const std::vector<node>& nodes() const { return nodes_; }
  unsigned index_of(const llvm::BasicBlock* block) const { return indices_.lookup(block); }
  const node& node_of(const llvm::BasicBlock* block) const { return nodes_[index_of(block)]; }
  unsigned end_of(const llvm::Loop* loop) const { return ends_.lookup(loop); }
  const llvm::DominatorTree& dominators() const { return dominators_; }
  const llvm::LoopInfo& loops() const { return loops_; }

  /// The node that receives the lanes which leave node `from` for `successor`.
  unsigned target(unsigned from, const llvm::BasicBlock* successor) const;
  /// The node that runs after `from` has sent lanes to `targets`, or `none` to return.
  unsigned next(unsigned from, llvm::ArrayRef<unsigned> targets) const;

private:
  void add_subtree(llvm::BasicBlock* block,
                   const llvm::DenseMap<llvm::BasicBlock*, std::vector<llvm::BasicBlock*>>& below);
  bool propagate();
  void leave(unsigned from, llvm::ArrayRef<unsigned> targets);
  bool has_lanes_waiting_in(unsigned index, const llvm::Loop* loop) const;
  bool receives_all_lanes_of_anchor(unsigned index) const;
  unsigned find_mask_owner(unsigned index) const;

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
  llvm::DenseMap<const llvm::Loop*, unsigned> ends_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> branches_;
  llvm::SmallPtrSet<const llvm::Loop*, 4> divergent_loops_;
};

} // namespace kiln::jit::cpu
