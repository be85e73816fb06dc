// Decides which neighbouring launches can run as one.
#pragma once

#include "launch/reach.hpp"

#include <set>

namespace kiln::runtime {

/// Launches, in order, that have been proved to give the same results if each work-item runs them
/// all, with no wait for the others between two. It refers to the launches.
class fusion_group {
public:
  fusion_group(const prepared_launch& first, const program::allocation_finder& allocations,
               bool may_compile)
      : allocations_(allocations), may_compile_(may_compile), launches_{&first} {}

  /// Adds the launch, or else returns why it must stay apart. It may compile, and throw
  /// sycl::exception.
  std::string try_to_add(const prepared_launch& next);

  /// Whether the step is a copy, a fill or a launch of one work-item, and gives the same results if
  /// it runs before the whole group. It may compile, and throw sycl::exception.
  bool can_follow(const sequence_step& step);

  std::span<const prepared_launch* const> launches() const { return launches_; }
  /// The one whose work-items and groups the fused launch has.
  const prepared_launch& frame() const;

private:
  struct member {
    const prepared_launch* launch;
    const program::footprint* footprint;
    axes extent; ///< Of its points.
    std::vector<reach> reaches;
    std::string obstacle; ///< Why it fuses with nothing, completing "it ...".

    bool visits_points() const { return !footprint->visited_extent.empty(); }
    bool must_be_last() const { return footprint->uses_group || launch->scratch != nullptr; }
  };

  member examine(const prepared_launch& launch) const;
  /// Why nothing more can be added, if that is so.
  std::string why_closed();
  std::string compare_ranges(const member& next) const;
  std::string compare_accesses(const member& next) const;
  void add(member next);

  const program::allocation_finder& allocations_;
  const bool may_compile_;
  std::vector<const prepared_launch*> launches_;
  std::vector<member> members_; ///< Empty until a second launch is worth examining.
  std::set<const void*> pointers_;
  std::size_t scalars_ = 0;
  std::size_t instructions_ = 0;
};

} // namespace kiln::runtime
