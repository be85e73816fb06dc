// Checks that a device can run a launch, and lays the launch out in groups.
#include "launch/layout.hpp"

#include "base/error.hpp"
#include "device/axes.hpp"

#include <bit>
#include <utility>

namespace kiln::runtime {
namespace {

/// The largest power of two that is no use to exceed for `extent`, up to `limit`.
std::uint64_t covering(std::uint64_t extent, std::uint64_t limit) {
  return extent >= limit ? std::bit_floor(limit)
                         : std::min(std::bit_ceil(extent), std::bit_floor(limit));
}

/// Rows of up to 64 keep accesses coalesced, and several rows let a stencil share cache lines.
/// Every one-dimensional range gets the same size, so that it compiles once.
axes choose_group(const axes& global, const device_info& device) {
  const std::uint64_t items =
      std::bit_floor(std::min<std::uint64_t>(256, device.max_work_group_size));
  const axes& most = device.max_local_size;
  const std::uint64_t width = covering(global[0], std::min<std::uint64_t>(64, items));
  const std::uint64_t height = covering(global[1], std::min(items / width, most[1]));
  const std::uint64_t depth = covering(global[2], std::min(items / width / height, most[2]));
  return {std::min(items / height / depth, most[0]), height, depth};
}

/// Returns whether the groups are all whole.
bool check_groups(const format::record& kernel, const launch_layout& layout,
                  const device_info& device, bool allows_partial_groups) {
  const axes& global = layout.block.global_size;
  const axes& local = layout.block.local_size;
  const auto text = [&](const axes& extent) { return to_text(extent, layout.dimensions); };
  if (const auto& required = kernel.attributes.required_work_group_size;
      !required.empty() &&
      (std::ssize(required) != layout.dimensions || by_axis(required, 1) != local)) {
    fail(errc::nd_range, "kernel '", kernel.name, "' requires work-groups of ",
         to_text(by_axis(required, 1), required.size()), ", but the nd_range has ", text(local));
  }
  if (layout.points == 0) {
    return true;
  }
  bool is_whole = true;
  for (int axis = 0; axis < layout.dimensions; ++axis) {
    is_whole = is_whole && local[axis] != 0 && global[axis] % local[axis] == 0;
    if (!is_whole && (local[axis] == 0 || !allows_partial_groups)) {
      fail(errc::nd_range, "the global range ", text(global),
           " is not a multiple of the local range ", text(local));
    }
  }
  if (!device.allows_group(local)) {
    fail(errc::nd_range, "the local range ", text(local), " is too large for ", device.name,
         ", whose work-groups hold at most ", device.max_work_group_size,
         " work-items and are no larger than ", text(device.max_local_size));
  }
  return is_whole;
}

/// Sets what follows from the global and the local size.
void count_groups(launch_layout& layout, const device_info& device) {
  program::launch_block& block = layout.block;
  program::launch_geometry& geometry = layout.geometry;
  if (layout.has_groups) {
    std::ranges::copy(block.local_size, geometry.local_size.begin());
  } else if (layout.dimensions > 1) {
    // With no groups, the JIT is told the sizes that are too short for vector lanes.
    constexpr std::uint64_t shortest_vector = 8;
    std::ranges::transform(block.global_size, geometry.local_size.begin(),
                           [](std::uint64_t size) { return size < shortest_vector ? size : 0; });
  }
  geometry.small_indices = true;
  geometry.whole_groups = layout.has_groups;
  for (int axis = 0; axis < layout.dimensions; ++axis) {
    const std::uint64_t local = block.local_size[axis];
    const std::uint64_t groups = (block.global_size[axis] + local - 1) / local;
    block.group_count[axis] = layout.has_groups ? groups : 1;
    geometry.small_indices &= groups * local <= INT32_MAX;
    geometry.whole_groups &= groups * local == block.global_size[axis];
  }
  geometry.linear_groups = !fits(block.group_count, device.max_group_count);
  if (geometry.linear_groups && volume(block.group_count) > device.max_group_count[0]) {
    fail(errc::nd_range, "the range ", to_text(block.global_size, layout.dimensions),
         " needs more than ", device.max_group_count[0], " work-groups, the most that ",
         device.name, " can launch");
  }
}

} // namespace

launch_layout lay_out(const format::record& kernel, const index_space& space,
                      const device_info& device) {
  if (const std::string missing = device.missing_feature(kernel); !missing.empty()) {
    fail(errc::kernel_not_supported, "kernel '", kernel.name, "' needs ", missing, ", which ",
         device.name, " does not have");
  }
  const auto read = [&](const std::size_t* values, std::uint64_t unused) {
    return by_axis({values, values != nullptr ? static_cast<std::size_t>(space.dimensions) : 0},
                   unused);
  };
  launch_layout layout{
      .block = {read(space.global, 1), read(space.offset, 0), read(space.local, 1)},
      .dimensions = space.dimensions};
  const axes& global = layout.block.global_size;
  layout.points = volume(global);
  layout.geometry.has_offset = layout.block.global_offset != axes{};
  // Only a range kernel's code tests whether a work-item is inside the range, as chosen groups and
  // partial ones need.
  bool is_range = kernel.kind == abi::launch_kind::range;
  if (space.local != nullptr &&
      !check_groups(kernel, layout, device, space.allows_partial_groups)) {
    std::ranges::copy(std::exchange(layout.block.local_size, {1, 1, 1}),
                      layout.geometry.partial_group.begin());
    is_range = true;
  }
  if (layout.points == 0) {
    return layout;
  }
  if (layout.points > INT64_MAX) {
    fail(errc::nd_range, "the range ", to_text(global, space.dimensions),
         " has too many work-items");
  }

  layout.has_groups =
      is_range ? device.needs_groups : space.local != nullptr || space.global == nullptr;
  if (is_range && layout.has_groups) {
    layout.block.local_size = choose_group(global, device);
  }
  layout.geometry.runs_items_apart = is_range && !layout.has_groups && layout.points > 1 &&
                                     layout.points <= device.max_compute_units;
  count_groups(layout, device);
  return layout;
}

void collapse_groups(launch_layout& layout) {
  layout.block.global_size = layout.block.group_count;
  layout.block.local_size = {1, 1, 1};
  layout.geometry.local_size = {1, 1, 1};
  layout.geometry.spreads_items = false;
}

void shrink_groups(launch_layout& layout, std::uint64_t most_items, const device_info& device) {
  layout.block.local_size = {std::min(layout.block.local_size[0], std::bit_floor(most_items)), 1,
                             1};
  count_groups(layout, device);
}

} // namespace kiln::runtime
