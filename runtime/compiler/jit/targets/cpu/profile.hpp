// Estimates where a region spends its time, as vectors and as scalar code.
#pragma once

#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

/// Costs are those of costs.hpp. They and the counts in `double` are weighted, each
/// level of loop as many trips.
class profile {
public:
  profile(llvm::Function& region, const bundle& lanes, const vector_unit& unit);

  double vector_cost = 0; ///< For the whole bundle.
  double scalar_cost = 0; ///< For one item.

  unsigned varying_instructions = 0;
  double wide_share = 0;       ///< How much of the work is on 64-bit elements.
  double registers_in_use = 0; ///< The mean, where the time goes.
  /// The time that its chains of dependent instructions take, over the time to issue them.
  double waiting = 1;

  double accesses = 0;  ///< Those that differ between the lanes of a row.
  double scattered = 0; ///< Those whose lanes are not neighbours in memory.
  double shared = 0;    ///< The loads among `accesses` that all rows have in common.

  unsigned divergent_branches = 0;
  unsigned rare_branches = 0; ///< Those among them that lanes hardly ever take.
  bool has_loop = false;
  bool has_divergent_loop = false;
  /// A loop writes along a row that is each item's own.
  bool fills_own_rows = false;

private:
  void add_block(const schedule::node& node);
  double vector_cost_of(llvm::Instruction& instruction, bool is_masked) const;
  double access_cost(llvm::Instruction& access, bool is_masked) const;
  double registers_for(const llvm::Value& value) const;
  /// Whether the lanes leave it at about the same time, as for `for (i = id; i < n; i += step)`.
  bool stays_together(const llvm::Loop* loop) const;
  bool is_vector_work(const llvm::Instruction& instruction) const;
  void measure_pressure();
  void measure_waiting();

  const llvm::DataLayout& layout_;
  bundle lanes_;
  vector_unit unit_;
  shape_analysis shapes_;
  llvm::SmallPtrSet<const llvm::Instruction*, 16> grouped_;
  double typed_work_ = 0;
};

/// Whether LLVM's loop vectoriser can make consecutive accesses of one item's loop.
bool is_vectorisable_alone(const llvm::Loop& loop);

} // namespace kiln::jit::cpu
