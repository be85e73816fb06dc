// Runs kernels, copies and fills on the host, on as many threads as each is worth.
#include "host/host_stream.hpp"

#include "base/lifecycle/processors.hpp"
#include "base/overloaded.hpp"
#include "base/stopwatch.hpp"
#include "host/parallel.hpp"
#include "host/side_runs.hpp"
#include "memory/host_memory.hpp"

namespace kiln::host {
namespace {

using runtime::copy_operation;
using runtime::fill_operation;
using runtime::prepared_launch;

/// Below this many nanoseconds for each thread, no host work could usefully overlap an operation.
constexpr std::uint64_t longest_brief_cost = 250'000;
// Picoseconds: a byte at 20 GB/s, and a scalar instruction at four to the nanosecond.
constexpr std::uint64_t cost_per_byte = 50;
constexpr std::uint64_t cost_per_step = 250;

/// In nanoseconds, from picoseconds for each. UINT64_MAX stays so.
std::uint64_t total_cost(std::uint64_t each, std::uint64_t count) {
  std::uint64_t product = 0;
  return each == UINT64_MAX || __builtin_mul_overflow(each, count, &product) ? UINT64_MAX
                                                                             : product / 1000;
}

/// The count of work-items says little about a kernel's duration, so its last launch predicts it.
struct timed_kernel final : program::executable {
  std::unique_ptr<native_kernel> native;
  std::uint64_t most_cost_per_item = UINT64_MAX;
  std::atomic<std::uint64_t> cost_per_item = UINT64_MAX;
};

timed_kernel& kernel_of(const prepared_launch& launch) {
  return static_cast<timed_kernel&>(*launch.code);
}

cost_estimate estimate(const prepared_launch& launch) {
  const timed_kernel& kernel = kernel_of(launch);
  const std::uint64_t points = launch.layout.points;
  return {total_cost(kernel.cost_per_item.load(std::memory_order_relaxed), points),
          total_cost(kernel.most_cost_per_item, points)};
}

cost_estimate estimate(std::size_t bytes) {
  return {total_cost(cost_per_byte, bytes), total_cost(cost_per_byte, bytes)};
}

cost_estimate estimate(const runtime::sequence_step& step) {
  return std::visit(overloaded{[](const prepared_launch& launch) { return estimate(launch); },
                               [](const auto& transfer) { return estimate(transfer.bytes); }},
                    step.work);
}

cost_estimate estimate(const runtime::operation_sequence& sequence) {
  cost_estimate total{};
  for (const runtime::sequence_step& step : sequence.steps) {
    const auto [expected, most] = estimate(step);
    total.expected += std::min(expected, UINT64_MAX - total.expected);
    total.most += std::min(most, UINT64_MAX - total.most);
  }
  return total;
}

cost_estimate estimate(const runtime::operation& work) {
  return std::visit(overloaded{[](std::monostate) { return cost_estimate{}; },
                               [](const runtime::native_operation&) { return cost_estimate{}; },
                               [](const prepared_launch& launch) { return estimate(launch); },
                               [](const runtime::ref<runtime::operation_sequence>& sequence) {
                                 return estimate(*sequence);
                               },
                               [](const auto& transfer) { return estimate(transfer.bytes); }},
                    work);
}

bool has_several_shared_steps(const runtime::operation& work) {
  const auto* sequence = std::get_if<runtime::ref<runtime::operation_sequence>>(&work);
  return sequence != nullptr && std::ranges::count_if((*sequence)->steps, [](const auto& step) {
                                  return pays_for_crew(estimate(step));
                                }) > 1;
}

/// One thread at a time may use it.
class operation_runner {
public:
  void operator()(const runtime::operation& work, runtime::run_entry& entry) {
    if (entry.is_timed) {
      entry.start_time = entry.end_time = monotonic_nanoseconds();
    }
    const auto run_steps = [&] {
      runtime::for_each_step(work, [&](const auto& step) { run(step); });
    };
    if (has_several_shared_steps(work)) {
      runner_.keep_threads(run_steps);
    } else {
      run_steps();
    }
    if (entry.is_timed) {
      entry.end_time = monotonic_nanoseconds();
    }
  }

private:
  void run(const prepared_launch& launch) {
    timed_kernel& kernel = kernel_of(launch);
    const program::launch_block& block = launch.layout.block;
    const std::uint64_t count = kernel.native->work_count(block);
    const auto work = [&](std::uint64_t begin, std::uint64_t end) {
      kernel.native->run(launch.closure.data(), block, begin, end);
    };
    // Reading the clock would be a tenth of such a launch.
    const cost_estimate expected = estimate(launch);
    if (!may_be_shared(expected)) {
      work(0, count);
      return;
    }
    const std::uint64_t cost = runner_.run(count, expected, work);
    kernel.cost_per_item.store(cost * 1000 / launch.layout.points, std::memory_order_relaxed);
  }
  void run(const copy_operation& copy) { run_over_bytes(copy, 1); }
  void run(const fill_operation& fill) { run_over_bytes(fill, fill.pattern.size()); }

  /// Cuts the work into about a page each, at multiples of `grain`.
  template <typename Transfer>
  void run_over_bytes(const Transfer& work, std::size_t grain) {
    const std::size_t unit = std::max<std::size_t>(4096 / grain, 1) * grain;
    runner_.run((work.bytes + unit - 1) / unit, estimate(work.bytes),
                [&](std::uint64_t begin, std::uint64_t end) {
                  runtime::run_on_host(work, begin * unit, std::min(end * unit, work.bytes));
                });
  }

  unit_runner runner_;
};

/// Whether it is a long launch that has too few parts to occupy every processor.
bool leaves_processors_idle(const runtime::operation& work) {
  const auto* launch = std::get_if<prepared_launch>(&work);
  return launch != nullptr && estimate(*launch).expected >= longest_brief_cost &&
         kernel_of(*launch).native->work_count(launch->layout.block) < processor_count();
}

bool must_keep_order(const runtime::operation& work) {
  const auto* launch = std::get_if<prepared_launch>(&work);
  return launch != nullptr
             ? launch->scratch != nullptr
             : std::holds_alternative<runtime::ref<runtime::operation_sequence>>(work);
}

class host_stream final : public runtime::stream {
public:
  runtime::start_cost predict(const runtime::operation& next) const override {
    const auto [expected, most] = estimate(next);
    using enum runtime::start_cost;
    return expected >= longest_brief_ || has_side_runs() ? long_lasting
           : most >= longest_brief_                      ? probably_brief
                                                         : brief;
  }

  bool can_overlap() const override { return true; }

  void start(const runtime::operation& next, runtime::run_entry& entry) override {
    if (entry.may_overlap && !must_keep_order(next) &&
        (leaves_processors_idle(next) || (has_side_runs() && beside_->holds_up(entry)))) {
      if (beside_->generation != fork_generation()) {
        // A thread of the parent's may have been changing it, so it is not destroyed.
        std::construct_at(&beside_, make_side_runs());
      }
      beside_->add(entry, [&next, &entry] { operation_runner()(next, entry); });
      return;
    }
    // Nothing reads `finished()` for this ticket until the call returns or throws.
    if (has_side_runs()) {
      beside_->follow(entry);
    } else {
      finish_through(entry.ticket);
    }
    run_(next, entry);
  }

  void wait(std::uint64_t ticket) override {
    if (has_side_runs()) {
      beside_->wait(ticket);
    }
  }

  void poll(std::uint64_t ticket) override {
    if (has_side_runs()) {
      beside_->poll(ticket);
    }
  }

private:
  std::shared_ptr<side_runs> make_side_runs() {
    return std::make_shared<side_runs>([this](std::uint64_t ticket) { finish_through(ticket); });
  }
  bool has_side_runs() const {
    return !beside_->is_empty() && beside_->generation == fork_generation();
  }

  const std::uint64_t longest_brief_ = longest_brief_cost * processor_count();
  operation_runner run_;
  std::shared_ptr<side_runs> beside_ = make_side_runs();
};

} // namespace

std::unique_ptr<program::executable> timing_loader::load(program::artifact& compiled,
                                                         const std::string& name) {
  auto kernel = std::make_unique<timed_kernel>();
  kernel->native.reset(static_cast<native_kernel*>(native_.load(compiled, name).release()));
  kernel->native->name = name;
  if (compiled.item_steps < UINT64_MAX / cost_per_step) {
    kernel->cost_per_item = kernel->most_cost_per_item = compiled.item_steps * cost_per_step;
  }
  std::string code = std::exchange(compiled.code, {});
  kernel->native->artifact = compiled;
  compiled.code = std::move(code);
  return kernel;
}

std::unique_ptr<runtime::stream> make_host_stream() { return std::make_unique<host_stream>(); }

} // namespace kiln::host
