// Computes all members of a structure alike, as for `c[i] = a[i] + b[i]` on `float4`, on vectors
// that keep the order of memory. That needs no transposition.
#pragma once

#include "jit/targets/cpu/vector/lane_values.hpp"

#include <map>

namespace kiln::jit::cpu {

/// For one block. A *tuple* is a value for each member, and its vector has each lane's in turn.
class memberwise_writer : vector_writer {
public:
  explicit memberwise_writer(lane_values& values) : vector_writer(values) {}

  void add_loads(const value_list& loads, llvm::Value* vector);
  /// The vector of what a tuple of stores writes. Null unless the same operations make each member
  /// from such loads and from values that the members share, and nothing else needs their results.
  llvm::Value* stored_by(const value_list& stores);

private:
  bool collect(const value_list& tuple, unsigned depth);
  llvm::Value* vector_of(const value_list& tuple);
  llvm::Value* repeat_for_lanes(const value_list& tuple);

  std::map<value_list, llvm::Value*> loads_;
  std::map<value_list, llvm::Value*> computed_;
};

} // namespace kiln::jit::cpu
