// Checks that a device can run a launch, and lays the launch out in groups.
#include "core/launch_plan.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace kiln::core {
namespace {

using sizes = std::array<std::uint64_t, 3>;

constexpr std::array aspect_names{"cpu",
                                  "gpu",
                                  "accelerator",
                                  "custom",
                                  "emulated",
                                  "host_debuggable",
                                  "fp16",
                                  "fp64",
                                  "atomic64",
                                  "image",
                                  "online_compiler",
                                  "online_linker",
                                  "queue_profiling",
                                  "usm_device_allocations",
                                  "usm_host_allocations",
                                  "usm_atomic_host_allocations",
                                  "usm_shared_allocations",
                                  "usm_atomic_shared_allocations",
                                  "usm_system_allocations"};
static_assert(aspect_names.size() == static_cast<std::size_t>(aspect::usm_system_allocations) + 1);

template <typename Size>
std::string to_text(const Size* values, std::size_t count) {
  std::string text;
  for (const Size value : std::span(values, count)) {
    text += concat(text.empty() ? "{" : ", ", value);
  }
  return text + "}";
}

template <typename Size>
sizes by_axis(const Size* values, std::size_t count, std::uint64_t unused) {
  sizes result{unused, unused, unused};
  if (values != nullptr) {
    std::reverse_copy(values, values + count, result.begin());
  }
  return result;
}

/// UINT64_MAX if it overflows.
std::uint64_t volume(const sizes& extent) {
  std::uint64_t product = 0;
  const bool overflows = __builtin_mul_overflow(extent[0], extent[1], &product) ||
                         __builtin_mul_overflow(product, extent[2], &product);
  return overflows && extent[2] != 0 ? UINT64_MAX : product * (extent[2] != 0);
}

bool fits(const sizes& extent, const sizes& limit) {
  return extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
}

bool is_possible_group(const sizes& local, const device_info& target) {
  return fits(local, target.max_local_size) && volume(local) <= target.max_work_group_size;
}

/// The largest power of two that is no use to exceed for `extent`, up to `limit`.
std::uint64_t covering(std::uint64_t extent, std::uint64_t limit) {
  return extent >= limit ? std::bit_floor(limit)
                         : std::min(std::bit_ceil(extent), std::bit_floor(limit));
}

/// Rows of up to 64 keep accesses coalesced, and several rows let a stencil share cache lines.
/// Every one-dimensional range gets the same size, so that it compiles once.
sizes gpu_group(const sizes& global, const device_info& target) {
  const std::uint64_t items =
      std::bit_floor(std::min<std::uint64_t>(256, target.max_work_group_size));
  const sizes& most = target.max_local_size;
  const std::uint64_t width = covering(global[0], std::min<std::uint64_t>(64, items));
  const std::uint64_t height = covering(global[1], std::min(items / width, most[1]));
  const std::uint64_t depth = covering(global[2], std::min(items / width / height, most[2]));
  return {std::min(items / height / depth, most[0]), height, depth};
}

/// Long rows for the driver's vectoriser, but enough groups to share among the cores. Each size is
/// compiled separately, so there are few.
sizes cpu_group(const sizes& global, const device_info& target) {
  const std::uint64_t share = volume(global) / (4 * std::uint64_t{target.max_compute_units});
  const std::uint64_t limit = std::min(
      {global[0], share, target.max_local_size[0], std::uint64_t{target.max_work_group_size}});
  std::uint64_t width = 512;
  while (width > std::max<std::uint64_t>(limit, 1)) {
    width /= 8;
  }
  // A size that divides the row needs no guard.
  if (width == 512 && global[0] % 512 != 0 && global[0] % 64 == 0) {
    width = 64;
  }
  return {width, 1, 1};
}

void check_required_group(const format::record& kernel, const index_space& space) {
  const auto& required = kernel.attributes.required_work_group_size;
  if (!required.empty() &&
      !std::ranges::equal(required, std::span(space.local, space.dimensions))) {
    fail(errc::nd_range, "kernel '", kernel.name, "' requires work-groups of ",
         to_text(required.data(), required.size()), ", but the nd_range has ",
         to_text(space.local, space.dimensions));
  }
}

} // namespace

std::string missing_feature(const format::record& kernel, const device_info& target) {
  const auto& [required_group, hint, sub_group, aspects] = kernel.attributes;
  const auto name_of = [](aspect feature) {
    const auto index = static_cast<std::size_t>(feature);
    return concat("aspect::", index < aspect_names.size() ? aspect_names[index] : "unknown");
  };
  for (const auto& [is_used, feature] : {std::pair{kernel.features.fp16, aspect::fp16},
                                         {kernel.features.fp64, aspect::fp64},
                                         {kernel.features.atomic64, aspect::atomic64}}) {
    if (is_used && !target.has(feature)) {
      return name_of(feature);
    }
  }
  for (const std::uint64_t feature : aspects) {
    if (!target.has(static_cast<aspect>(feature))) {
      return name_of(static_cast<aspect>(feature));
    }
  }
  if (sub_group != 0 && std::ranges::count(target.sub_group_sizes, sub_group) == 0) {
    return concat("sub-groups of ", sub_group);
  }
  if (!required_group.empty() &&
      !is_possible_group(by_axis(required_group.data(), required_group.size(), 1), target)) {
    return concat("work-groups of ", to_text(required_group.data(), required_group.size()));
  }
  return {};
}

void check_groups(const index_space& space, const device_info& target) {
  const sizes global = by_axis(space.global, space.dimensions, 1);
  const sizes local = by_axis(space.local, space.dimensions, 1);
  if (volume(global) == 0) {
    return;
  }
  for (int axis = 0; axis < space.dimensions; ++axis) {
    if (local[axis] == 0 || global[axis] % local[axis] != 0) {
      fail(errc::nd_range, "the global range ", to_text(space.global, space.dimensions),
           " is not a multiple of the local range ", to_text(space.local, space.dimensions));
    }
  }
  if (!is_possible_group(local, target)) {
    const sizes& most = target.max_local_size;
    const sizes in_order{most[2], most[1], most[0]};
    fail(errc::nd_range, "the local range ", to_text(space.local, space.dimensions),
         " is too large for ", target.name, ", whose work-groups hold at most ",
         target.max_work_group_size, " work-items and are no larger than ",
         to_text(in_order.data() + 3 - space.dimensions, space.dimensions));
  }
}

bool plan_launch(const format::record& kernel, const index_space& space, const device_info& target,
                 program::launch_block& block, program::launch_shape& shape) {
  if (const std::string missing = missing_feature(kernel, target); !missing.empty()) {
    fail(errc::kernel_not_supported, "kernel '", kernel.name, "' needs ", missing, ", which ",
         target.name, " does not have");
  }
  block = {};
  shape = {};
  const sizes& global = block.global_size = by_axis(space.global, space.dimensions, 1);
  block.global_offset = by_axis(space.offset, space.dimensions, 0);
  if (space.local != nullptr) {
    check_required_group(kernel, space);
    check_groups(space, target);
  }
  const std::uint64_t items = volume(global);
  if (items == 0) {
    return false;
  }
  if (items > INT64_MAX) {
    fail(errc::nd_range, "the range ", to_text(space.global, space.dimensions),
         " has too many work-items");
  }

  const bool is_range = kernel.kind == abi::launch_kind::range;
  const bool has_groups = !is_range || target.backend == sycl::backend::opencl;
  if (has_groups) {
    block.local_size = !is_range         ? by_axis(space.local, space.dimensions, 1)
                       : target.is_cpu() ? cpu_group(global, target)
                                         : gpu_group(global, target);
    std::ranges::copy(block.local_size, shape.local_size.begin());
  } else if (space.dimensions > 1) {
    // The host has no groups here. It is told the sizes that are too short for vector lanes.
    constexpr std::uint64_t shortest_vector = 8;
    std::ranges::transform(global, shape.local_size.begin(),
                           [](std::uint64_t size) { return size < shortest_vector ? size : 0; });
  }
  shape.has_offset = block.global_offset != sizes{};
  shape.small_indices = true;
  shape.whole_groups = has_groups;
  for (int axis = 0; axis < space.dimensions; ++axis) {
    const std::uint64_t local = block.local_size[axis];
    const std::uint64_t groups = (global[axis] + local - 1) / local;
    block.group_count[axis] = has_groups ? groups : 1;
    shape.small_indices &= groups * local <= INT32_MAX;
    shape.whole_groups &= groups * local == global[axis];
  }
  shape.linear_groups = !fits(block.group_count, target.max_group_count);
  if (shape.linear_groups && volume(block.group_count) > target.max_group_count[0]) {
    fail(errc::nd_range, "the range ", to_text(space.global, space.dimensions), " needs more than ",
         target.max_group_count[0], " work-groups, the most that ", target.name, " can launch");
  }
  return true;
}

} // namespace kiln::core
