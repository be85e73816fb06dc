// Decides whether a kernel is vectorised, and how many work-items run together.
#pragma once

#include "jit/cpu/shapes.hpp"

namespace kiln::jit::cpu {

/// The bundles in which a region runs. With neither, it is scalar.
struct plan {
  /// For whole bundles, without a mask to begin with.
  std::optional<bundle> fast;
  /// One row of at most the same width, for what `fast` leaves over or declines.
  std::optional<bundle> careful;
  /// The rows share so much of what they read that a column of bundles should run before the next.
  bool is_by_columns = false;
};

/// Why the kernel must be scalar, or nothing.
std::string reason_for_scalar(const compilation& work, llvm::Function& item,
                              const item_space& space);

plan choose_plan(const compilation& work, llvm::Function& region, const item_space& space);

} // namespace kiln::jit::cpu
