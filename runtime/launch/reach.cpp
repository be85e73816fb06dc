// The memory that a launch's accesses reach, and whether two work-items can meet there.
#include "launch/reach.hpp"

#include "program/variant.hpp"

#include <kiln/abi/launch.hpp>

namespace kiln::runtime {
namespace {

/// No address of a program's is this high, so adding an index to one cannot overflow.
constexpr std::uintptr_t address_limit = std::uintptr_t{1} << 60;

bool overlap(const address_range& one, const address_range& other) {
  return one.begin < other.end && other.begin < one.end;
}

/// Whether a window of `width` bytes, moved by `strides` times each id, never meets itself.
bool never_meets_itself(std::int64_t width, const std::array<std::int64_t, 3>& strides,
                        const axes& extent) {
  std::array<std::pair<std::int64_t, std::int64_t>, 3> steps;
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    steps[axis] = {std::abs(strides[axis]), extent[axis] - 1};
  }
  std::ranges::sort(steps);
  for (const auto [stride, count] : steps) {
    if (count != 0 && stride < width) {
      return false;
    }
    width += stride * count;
  }
  return true;
}

/// The part of the range outside which the guards let no work-item through, and at least one item.
axes narrow(const axes& extent, std::span<const program::index_guard> guards,
            const prepared_launch& launch) {
  axes narrowed = extent;
  for (const program::index_guard& guard : guards) {
    const std::optional<index_value> smaller = evaluate(guard.smaller, launch, extent);
    const std::optional<index_value> larger = evaluate(guard.larger, launch, extent);
    if (!smaller || !larger) {
      continue;
    }
    // An id can add this much to the least that the smaller side can be.
    const std::int64_t room =
        larger->most(extent) - smaller->least(extent) - (guard.may_be_equal ? 0 : 1);
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
      if (const std::int64_t stride = smaller->strides[axis]; stride > 0) {
        const std::uint64_t count = std::max<std::int64_t>(room, 0) / stride + 1;
        narrowed[axis] = std::min(narrowed[axis], count);
      }
    }
  }
  return narrowed;
}

} // namespace

reach reach_of(const program::traced_access& access, const prepared_launch& launch,
               const axes& extent, const program::allocation_finder& allocations) {
  reach found{.extent = narrow(extent, access.guards, launch),
              .is_traced = access.pointer != program::traced_access::unknown_pointer,
              .writes = access.writes};
  const void* pointer = found.is_traced ? launch.pointer_at(access.pointer) : nullptr;
  if (!found.is_traced || reinterpret_cast<std::uintptr_t>(pointer) >= address_limit) {
    return found;
  }
  const auto start = reinterpret_cast<std::intptr_t>(pointer);
  const std::optional<index_value> offset = evaluate(access.offset, launch, extent);
  const std::optional<index_value> bytes = evaluate(access.bytes, launch, extent);
  if (offset && bytes && bytes->least(extent) >= 0) {
    const std::int64_t past = start + bytes->most(extent);
    found.all = {start + offset->least(found.extent), past + offset->most(found.extent)};
    found.first = {start + offset->low, past + offset->high};
    found.strides = offset->strides;
  }
  // As for the facts about pointers: an access stays in the allocation that its pointer is in.
  if (const auto block = program::is_adapting() ? allocations.find(pointer) : std::nullopt) {
    const address_range whole{static_cast<std::int64_t>(block->start),
                              static_cast<std::int64_t>(block->start + block->size)};
    // A pointer at the end of a buffer may be the start of the program's next array.
    if (start < whole.end && overlap(found.all, whole)) {
      found.all = {std::max(found.all.begin, whole.begin), std::min(found.all.end, whole.end)};
    }
  }
  return found;
}

reach reach_of(const byte_box& operand, bool writes) {
  return {.all = {reinterpret_cast<std::intptr_t>(operand.start),
                  reinterpret_cast<std::intptr_t>(operand.at(operand.bytes() - 1)) + 1},
          .is_traced = true,
          .writes = writes};
}

bool may_conflict(const reach& one, const reach& other) {
  return (one.writes || other.writes) && overlap(one.all, other.all);
}

bool may_cross(const reach& one, const reach& other) {
  if (!may_conflict(one, other)) {
    return false;
  }
  if (!one.first || !other.first || one.strides != other.strides) {
    return true;
  }
  const std::int64_t width =
      std::max(one.first->end, other.first->end) - std::min(one.first->begin, other.first->begin);
  axes extent{};
  std::ranges::transform(one.extent, other.extent, extent.begin(), std::ranges::max);
  return !never_meets_itself(width, one.strides, extent);
}

bool is_scratch(const prepared_launch& launch, const void* address) {
  return launch.scratch != nullptr &&
         (address == launch.scratch->data ||
          address == launch.scratch->data + sycl::detail::kernel_scratch::counter_bytes);
}

} // namespace kiln::runtime
