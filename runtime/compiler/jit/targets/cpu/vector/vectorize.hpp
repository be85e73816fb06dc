// Writes the function that runs a bundle of work-items, from the function that runs one.
#pragma once

#include "jit/targets/cpu/shapes.hpp"

namespace kiln::jit::cpu {

struct vector_function {
  /// Takes the arguments of its first item, and returns false if it declines.
  llvm::Function* function;
  bool may_decline;
  /// These are not ordered with other stores until a fence.
  bool has_nontemporal_stores;
};

/// `item` must suit `schedule`, and is left as it is.
vector_function vectorize(compilation& work, llvm::Function& item, const bundle& lanes);

} // namespace kiln::jit::cpu
