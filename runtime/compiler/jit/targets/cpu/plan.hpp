// Decides whether a kernel is vectorised, and how many work-items run together.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

/// The bundles in which a region runs. With neither, it is scalar.
struct plan {
  /// For whole bundles, without a mask to begin with.
  std::optional<bundle> fast;
  /// One row of at most the same width, for what `fast` leaves over or declines.
  std::optional<bundle> careful;
  /// If not zero, a column of bundles with this many rows runs before the next, because its rows
  /// touch the same cache lines.
  unsigned band = 0;
  static constexpr unsigned whole_box = UINT_MAX;
  /// It gains from running along whole rows of the launch, across the groups.
  bool streams = false;
  /// Its registers are there to hide latency, so their instructions must alternate.
  bool hides_latency = false;
};

/// Whether it reads and writes local memory through volatile pointers, as code does that counts on
/// a warp's lanes to run each instruction together.
bool relies_on_lock_step(llvm::Function& region);

/// Why the kernel must be scalar, or nothing.
std::string reason_for_scalar(const compilation& work, llvm::Function& item,
                              const item_space& space);

/// Exchanges x with another coordinate if lanes along that one would be much cheaper.
void choose_lane_axis(const compilation& work, llvm::Function& item, item_space& space);

plan choose_plan(const compilation& work, llvm::Function& region, const item_space& space);

/// The lanes of each region, for the log.
std::string describe(llvm::ArrayRef<plan> plans, const item_space& space);

} // namespace kiln::jit::cpu
