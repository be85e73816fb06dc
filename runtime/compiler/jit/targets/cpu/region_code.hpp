// Makes the functions that run a region for one bundle, as its plan says.
#pragma once

#include "jit/targets/cpu/plan.hpp"
#include "jit/targets/cpu/regions.hpp"

namespace kiln::jit::cpu {

/// One compiled form of a region.
struct version {
  llvm::Function* function = nullptr;
  bundle lanes;
};

struct region_code {
  /// Null if `careful` runs every item. It returns false if it declines.
  version fast;
  version careful;
  // As in `plan`.
  unsigned band = 0;
  bool streams = false;
  bool has_nontemporal_stores = false;
};

/// There is a plan for each region. The code of a scalar region is its body.
std::vector<region_code> compile_regions(compilation& work, const item_space& space,
                                         const region_graph& graph, llvm::ArrayRef<plan> plans);

} // namespace kiln::jit::cpu
