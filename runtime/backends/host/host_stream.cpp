// Runs kernels, copies and fills on the host, on as many threads as each is worth.
#include "host/host_stream.hpp"

#include "base/stopwatch.hpp"
#include "core/command.hpp"
#include "core/host_memory.hpp"
#include "host/parallel.hpp"

#include <cstring>
#include <limits>

namespace kiln::host {
namespace {

// Costs are nanoseconds of one thread's time.
constexpr float unknown_cost = std::numeric_limits<float>::infinity();
/// Below this, handing work to other threads takes longer than doing it.
constexpr float least_parallel_cost = 8'000;
/// Below this for each thread, a submission runs its command: no host work could overlap it
/// usefully.
constexpr float longest_inline_cost = 250'000;
constexpr float cost_per_byte = 0.05F;

/// The count of work-items says little about a kernel's duration, so its last launch predicts it.
struct timed_kernel final : program::executable {
  std::unique_ptr<native_kernel> native;
  std::atomic<float> cost_per_item = unknown_cost;
};

timed_kernel& kernel_of(const core::command& launch) {
  return static_cast<timed_kernel&>(*launch.launch.code);
}

float expected_cost(const core::command& next) {
  switch (next.kind) {
  case core::action::kernel:
    return kernel_of(next).cost_per_item.load(std::memory_order_relaxed) *
           static_cast<float>(next.launch.points);
  case core::action::copy:
  case core::action::fill:
    return cost_per_byte * static_cast<float>(next.bytes);
  default:
    return 0;
  }
}

/// Calls `work(begin, end)` over [0, count), and returns what it cost.
template <typename Work>
float run_units(std::uint64_t count, float cost, const Work& work) {
  if (cost >= least_parallel_cost && count > 1 && thread_count() > 1) {
    return run_in_parallel(count, cost, work);
  }
  const std::uint64_t start = monotonic_nanoseconds();
  work(0, count);
  return static_cast<float>(monotonic_nanoseconds() - start);
}

void run_kernel(const core::command& next) {
  timed_kernel& kernel = kernel_of(next);
  const core::kernel_launch& launch = next.launch;
  const float cost =
      run_units(kernel.native->work_count(launch.block), expected_cost(next),
                [&](std::uint64_t begin, std::uint64_t end) {
                  kernel.native->run(launch.closure.data(), launch.block, begin, end);
                });
  kernel.cost_per_item.store(cost / static_cast<float>(launch.points), std::memory_order_relaxed);
}

/// Calls `work(begin, end)` over the bytes of the destination, cut at multiples of `grain`.
template <typename Work>
void run_over_bytes(const core::command& next, std::size_t grain, const Work& work) {
  const std::size_t bytes = next.bytes;
  const std::size_t unit = std::max<std::size_t>(4096 / grain, 1) * grain;
  run_units((bytes + unit - 1) / unit, expected_cost(next),
            [&](std::uint64_t begin, std::uint64_t end) {
              work(begin * unit, std::min(end * unit, bytes));
            });
}

class host_stream final : public core::stream {
public:
  bool starts_quickly(const core::command& next) const override {
    return expected_cost(next) < longest_inline_cost * static_cast<float>(thread_count());
  }

  void start(core::command& next, bool) override {
    // Nothing reads `finished()` for this command until the call returns or throws.
    finish_through(next.ticket);
    if (next.is_timed) {
      next.start_time = next.end_time = monotonic_nanoseconds();
    }
    if (next.kind == core::action::kernel) {
      run_kernel(next);
    } else if (next.kind == core::action::copy) {
      run_over_bytes(next, 1, [&](std::size_t begin, std::size_t end) {
        core::for_each_run(next.destination, next.source, begin, end, std::memmove);
      });
    } else if (next.kind == core::action::fill) {
      run_over_bytes(next, next.pattern.size(), [&](std::size_t begin, std::size_t end) {
        core::fill_region(next.destination, next.pattern, begin, end);
      });
    }
    if (next.is_timed) {
      next.end_time = monotonic_nanoseconds();
    }
  }

  void wait(std::uint64_t) override {}
};

} // namespace

std::unique_ptr<program::executable> timing_loader::load(program::artifact& compiled,
                                                         const std::string& name) {
  auto kernel = std::make_unique<timed_kernel>();
  kernel->native.reset(static_cast<native_kernel*>(native_.load(compiled, name).release()));
  kernel->native->name = name;
  std::string code = std::exchange(compiled.code, {});
  kernel->native->artifact = compiled;
  compiled.code = std::move(code);
  return kernel;
}

std::unique_ptr<core::stream> make_host_stream() { return std::make_unique<host_stream>(); }

} // namespace kiln::host
