// The memory that a launch's accesses reach, and whether two work-items can meet there.
#pragma once

#include "launch/index_value.hpp"
#include "program/kernel.hpp"

namespace kiln::runtime {

/// Addresses from `begin` up to `end`.
struct address_range {
  std::int64_t begin = INT64_MIN;
  std::int64_t end = INT64_MAX;
};

/// What one access of a kernel touches in one launch.
struct reach {
  address_range all; ///< Over every work-item.
  /// If it is known, the work-item `id` stays within `first`, moved by `strides` times `id`.
  std::optional<address_range> first;
  std::array<std::int64_t, 3> strides{};
  axes extent{};          ///< Only work-items whose ids are below this make it.
  bool is_traced = false; ///< Its pointer is an argument.
  bool writes = false;
};

/// `extent` is the range of the global ids.
reach reach_of(const program::traced_access& access, const prepared_launch& launch,
               const axes& extent, const program::allocation_finder& allocations);

/// What a copy or a fill touches of one operand.
reach reach_of(const byte_box& operand, bool writes);

/// False only if neither access writes a byte that the other touches.
bool may_conflict(const reach& one, const reach& other);

/// False only if no work-item can, through one access, write a byte that another work-item touches
/// through the other.
bool may_cross(const reach& one, const reach& other);

/// Whether the address is one of the two that a reduction has into its scratch.
bool is_scratch(const prepared_launch& launch, const void* address);

} // namespace kiln::runtime
