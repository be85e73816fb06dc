// Works out, for one launch, all the values that an index in its kernel can take.
#pragma once

#include "device/axes.hpp"
#include "device/operation.hpp"
#include "jobs/fusion.hpp"

#include <optional>

namespace kiln::runtime {

/// In the work-item with the global id `id`, the value is `strides` times `id`, plus something from
/// `low` to `high`. All are far from overflow.
struct index_value {
  std::array<std::int64_t, 3> strides{}; ///< Zero on an axis of size 1.
  std::int64_t low = 0;
  std::int64_t high = 0;

  /// The bounds over the ids below `extent`, which is within the range and not empty.
  std::int64_t least(const axes& extent) const;
  std::int64_t most(const axes& extent) const;
};

/// Nothing if the value has no useful bounds. `extent` is the range of the global ids.
std::optional<index_value> evaluate(const program::index_expression& expression,
                                    const prepared_launch& launch, const axes& extent);

} // namespace kiln::runtime
