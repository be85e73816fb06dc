// What a stream runs: launches, copies and fills. Each is a plain value, and can run many times.
#pragma once

#include "device/allocation.hpp"
#include "device/byte_box.hpp"
#include "device/closure_copy.hpp"
#include "program/executable.hpp"

#include <kiln/abi/counted.hpp>

#include <functional>
#include <span>
#include <variant>

namespace kiln::runtime {

using sycl::detail::counted;
using sycl::detail::ref;

class kernel_output;

/// How a launch's work-items are arranged.
struct launch_layout {
  program::launch_block block;
  program::launch_geometry geometry;
  /// How often the user's function runs, which a work-item that loops makes more than once. Zero if
  /// the range is empty.
  std::uint64_t points = 0;
  int dimensions = 1;
  bool has_groups = false; ///< If not, the block's `local_size` and `group_count` mean nothing.
};

/// A pointer in a closure, through which one work-item at most updates a reduction's variable.
struct result_place {
  std::uint16_t offset = 0;
  std::uint16_t bytes = 0; ///< Zero if the place is unused.
};
inline constexpr std::size_t most_results = 4;

/// A kernel's code with its range and its arguments, ready for one device. It owns all that a run
/// needs but the program's memory. Its copies share that, so their runs must not overlap.
struct prepared_launch {
  const std::byte* pointer_at(std::size_t offset) const {
    const std::byte* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), closure.data() + offset, sizeof pointer);
    return pointer;
  }
  void set_pointer(std::size_t offset, const void* address) {
    std::memcpy(closure.data() + offset, static_cast<const void*>(&address), sizeof address);
  }

  std::shared_ptr<program::executable> code;
  launch_layout layout;
  closure_copy closure;
  std::shared_ptr<program::failure_record> failure; ///< Null unless the kernel can fail.
  std::shared_ptr<kernel_output> print_log;         ///< Null unless it prints.
  /// Null, or memory that starts with `kernel_scratch`'s counters.
  std::shared_ptr<allocation> scratch;
  std::array<result_place, most_results> results{}; ///< Not always all. Ignored in a sequence.
  std::shared_ptr<void> results_pending; ///< Set if there are any. It goes when the run has ended.
};

struct copy_operation {
  byte_box destination;
  byte_box source;
  std::size_t bytes = 0;
  bool is_destination_on_host = false;
  bool is_source_on_host = false;

  bool is_all_on_host() const { return is_destination_on_host && is_source_on_host; }
};

struct fill_operation {
  byte_box destination;
  std::size_t bytes = 0;
  std::string pattern;
  bool is_all_on_host = false;
};

/// The program's own calls to the driver, which take their place in the stream's order. Only for a
/// stream that `takes_native_operations`.
struct native_operation {
  std::function<void()> enqueue;
};

/// Where one of the kernels in a fused launch says that it failed.
struct fused_failure {
  std::shared_ptr<const program::executable> kernel; ///< It has a name and sites, and no code.
  std::shared_ptr<program::failure_record> record;
  std::size_t slot = 0; ///< The closure has the record's address at this offset.
};

struct sequence_step {
  std::variant<prepared_launch, copy_operation, fill_operation> work;
  std::vector<fused_failure> fused_failures;
};

/// The operations of a recorded graph, which run as one. It never changes once it has been
/// submitted, and is submitted many times. So a stream may translate it once into its driver's own
/// kind of graph, and replay that in place of `for_each_step`.
struct operation_sequence final : counted {
  std::vector<sequence_step> steps;
  ref<counted> translation; ///< For the streams of its device.
};

/// With no value, it only takes its place in the stream's order.
using operation = std::variant<std::monostate, prepared_launch, copy_operation, fill_operation,
                               ref<operation_sequence>, native_operation>;

/// Whether an operand, or any word of a kernel's closure, is an address in `memory`. A native
/// operation may point anywhere.
bool points_into(const operation& work, std::span<const std::byte> memory);

/// A kernel that stops early leaves the counters at any value, and the next is already queued.
inline bool needs_counters_cleared(const prepared_launch& launch) {
  return launch.failure && launch.scratch;
}
/// The copy that zeroes the counters of a launch's scratch.
copy_operation clear_counters(const prepared_launch& launch);

/// Calls `run` with each launch, copy or fill that an operation or one step consists of, in order.
template <typename... Kinds, typename Run>
void for_each_step(const std::variant<Kinds...>& work, Run&& run) {
  if (const auto* launch = std::get_if<prepared_launch>(&work)) {
    run(*launch);
    if (needs_counters_cleared(*launch)) {
      run(clear_counters(*launch));
    }
  } else if (const auto* copy = std::get_if<copy_operation>(&work)) {
    run(*copy);
  } else if (const auto* fill = std::get_if<fill_operation>(&work)) {
    run(*fill);
  } else if constexpr (std::is_same_v<std::variant<Kinds...>, operation>) {
    if (const auto* sequence = std::get_if<ref<operation_sequence>>(&work)) {
      for (const sequence_step& step : (*sequence)->steps) {
        for_each_step(step.work, run);
      }
    }
  }
}

} // namespace kiln::runtime
