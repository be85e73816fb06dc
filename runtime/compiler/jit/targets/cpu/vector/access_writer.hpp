// What the vector forms of loads and stores have in common.
#pragma once

#include "jit/targets/cpu/machine.hpp"
#include "jit/targets/cpu/vector/lane_values.hpp"

namespace kiln::jit::cpu {

class access_writer : protected vector_writer {
protected:
  access_writer(lane_values& values, const vector_unit& unit)
      : vector_writer(values), unit_(unit) {}

  /// The distance between the lanes' addresses in elements, if it is a whole number.
  std::optional<std::int64_t> element_stride(llvm::Instruction& access) const;
  bool may_touch_inactive_lanes(llvm::Instruction& access) const;
  bool can_mask(llvm::Instruction& access) const;
  /// An address for each lane, or for one row if all are alike. An inactive lane gets an active
  /// one's.
  value_list readable_addresses(llvm::Value* address);
  /// Loads all that lies between the lanes of one row. Returns a vector for each of the `length`
  /// neighbouring elements at `start`.
  value_list load_span(llvm::LoadInst& load, llvm::Value* start, unsigned length);

  static llvm::Instruction* with_aliasing(llvm::Instruction* access,
                                          const llvm::Instruction& model);

  const vector_unit& unit_;
};

} // namespace kiln::jit::cpu
