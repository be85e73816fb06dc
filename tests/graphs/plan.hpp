// A random program of commands over a few arrays and queues, and what it must compute.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graphs {

using value = std::uint32_t;

enum class storage : std::uint8_t { buffer, device, shared, host };

enum class step_kind : std::uint8_t {
  // These write `out`, and all but `fill` read `in`.
  map,
  loop,
  groups,
  reduce,
  copy,
  fill,
  host_task,
  host_access, ///< As `host_task`, but on the submitting thread.
  // These change nothing, and give their queue one error.
  failing_kernel,
  failing_reduction,
  failing_task,
  // These concern the step `earlier`, or the queue.
  wait_for_event,
  poll_event,
  wait_for_queue,
  replace_queue
};
inline constexpr int step_kinds = static_cast<int>(step_kind::replace_queue) + 1;

/// Elements [first, first + count) of an array.
struct part {
  std::size_t array;
  std::size_t first;
};

struct step {
  step_kind kind;
  std::size_t queue;
  part out;
  part in; ///< In another array.
  std::size_t count;
  value constant;
  std::size_t earlier;
  bool uses_sub_buffers; ///< Otherwise ranged accessors.
};

struct array_plan {
  storage kind;
  std::size_t size;
};

struct queue_plan {
  bool is_in_order;
  /// Counted round the devices. Only a queue on the first uses unified shared memory.
  std::size_t device;
};

struct plan {
  std::vector<array_plan> arrays;
  std::vector<queue_plan> queues;
  std::vector<step> steps;
};

struct outcome {
  std::vector<std::vector<value>> arrays;
  std::size_t errors = 0;

  bool operator==(const outcome&) const = default;
};

/// Parts start and end on multiples of this, which suits groups and sub-buffers.
inline constexpr std::size_t grain = 32;

constexpr value mix(value own, value other, value constant) {
  return (own ^ (own >> 7)) * 2654435761U + other + constant;
}
constexpr value rounds_of(value constant) { return constant % 4 == 0 ? constant % 200 : 1; }

plan make_plan(std::uint64_t seed);
std::string describe(const plan& program);

/// The arrays before the first step.
outcome start_of(const plan& program);
outcome run_serially(const plan& program);
/// On every device that the program can see.
outcome run_with_sycl(const plan& program);

} // namespace graphs
