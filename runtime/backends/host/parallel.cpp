// Shares a range of independent units among as many threads as it is worth.
#include "host/parallel.hpp"

#include "base/float_environment.hpp"
#include "base/lifecycle/processors.hpp"
#include "base/on_scope_exit.hpp"
#include "base/stopwatch.hpp"
#include "host/crew.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>

#include <algorithm>

namespace kiln::host {
namespace {

/// Nanoseconds of work that pay for claiming a piece, and for one more thread.
constexpr std::uint64_t least_piece_cost = 1'000;
constexpr std::uint64_t least_thread_cost = 4'000;
/// The same for a thread that is already waiting for it.
constexpr std::uint64_t least_crew_cost = 2'000;
/// Work that cannot take longer than this would be over before any reserves came.
constexpr std::uint64_t least_slow_cost =
    4 * std::chrono::nanoseconds(reserves::look_interval).count();
/// Reserves cannot help with a piece that is taken, so work that may be slow is cut into two pieces
/// for each processor, up to this many. Each costs about 20 ns.
constexpr unsigned most_pieces_if_slow = 8;

/// TBB takes the main thread's processors for the process's. Where that thread is pinned, as by
/// OpenMP, this gives it workers for all of them.
class widened_workers final : tbb::task_scheduler_observer {
public:
  explicit widened_workers(tbb::task_arena& arena) : task_scheduler_observer(arena) { observe(); }

private:
  void on_scheduler_entry(bool is_worker) override {
    thread_local bool is_unpinned = false;
    if (is_worker && !std::exchange(is_unpinned, true)) {
      unpin_this_thread();
    }
  }
};

/// An arena of its own draws on the process's one pool of workers, and keeps a thread that waits
/// for a kernel from picking up the program's other tasks.
tbb::task_arena& arena() {
  static auto* const instance = [] {
    const auto threads = static_cast<int>(processor_count());
    auto* made = new tbb::task_arena(threads);
    if (tbb::info::default_concurrency() < threads) {
      [[maybe_unused]] static const auto* const limit =
          new tbb::global_control(tbb::global_control::max_allowed_parallelism, threads);
      [[maybe_unused]] static const auto* const workers = new widened_workers(*made);
    }
    return made;
  }();
  return *instance;
}

std::atomic<unsigned> waiting_for_arena = 0;

/// While `lead` waits for its own tasks, its thread must not become a helper of another's crew.
void in_arena(const auto& lead) {
  ++waiting_for_arena;
  arena().execute([&] {
    --waiting_for_arena;
    tbb::this_task_arena::isolate(lead);
  });
}

} // namespace

bool may_be_shared(cost_estimate cost) { return cost.most >= 2 * least_thread_cost; }

bool pays_for_crew(cost_estimate cost) {
  return may_be_shared(cost) && cost.expected >= 2 * least_crew_cost;
}

std::uint64_t unit_runner::run(std::uint64_t count, cost_estimate cost, unit_function work) {
  const auto most_threads =
      static_cast<unsigned>(std::min<std::uint64_t>(processor_count(), count));
  const std::uint64_t thread_cost = crew_ != nullptr ? least_crew_cost : least_thread_cost;
  const auto threads = static_cast<unsigned>(
      std::clamp<std::uint64_t>(cost.expected / thread_cost, 1, std::max(most_threads, 1U)));
  if (threads < most_threads && cost.most >= least_slow_cost) {
    const unsigned pieces = std::max(std::min(2 * most_threads, most_pieces_if_slow), 2 * threads);
    return run_in_team(count, threads, most_threads - threads,
                       {(count + pieces - 1) / pieces, UINT64_MAX}, work);
  }
  if (threads > 1) {
    const std::uint64_t pieces = cost.expected / least_piece_cost;
    return run_in_team(count, threads, 0, {std::max<std::uint64_t>(count / pieces, 1), 4}, work);
  }
  const std::uint64_t start = monotonic_nanoseconds();
  work(0, count);
  return monotonic_nanoseconds() - start;
}

void unit_runner::keep_threads(const std::function<void()>& steps) {
  if (fork_generation() != 0 || processor_count() == 1) {
    steps();
    return;
  }
  in_arena([&] {
    const default_float_environment modes;
    crew kept(waiting_for_arena);
    crew_ = &kept;
    const on_scope_exit forget([&] { crew_ = nullptr; });
    steps();
  });
}

std::uint64_t unit_runner::run_in_team(std::uint64_t count, unsigned threads, unsigned if_slow,
                                       piece_rule pieces, unit_function work) {
  void* memory =
      __builtin_alloca_with_align(threads * sizeof(team::share), 8 * alignof(team::share));
  team working({static_cast<team::share*>(memory), threads}, count, work);
  // TBB's workers stay behind at a fork, and it does not notice.
  const bool uses_tbb = threads > 1 && fork_generation() == 0;
  const auto lead = [&] {
    if (!uses_tbb) {
      working.take_part(0, pieces);
      return;
    }
    if (crew_ != nullptr) {
      crew_->run(working, threads, pieces);
      return;
    }
    const auto take_part = [&](unsigned) {
      // TBB's workers are the program's too, and may have any modes.
      const default_float_environment modes;
      working.take_part(tbb::this_task_arena::current_thread_index(), pieces);
    };
    in_arena([&] { tbb::parallel_for(0U, threads, take_part, tbb::static_partitioner()); });
  };

  if (uses_tbb && if_slow == 0) {
    lead();
    return working.cost();
  }
  if (!reserves_ || reserves_->generation != fork_generation()) {
    reserves_ = std::make_shared<reserves>();
  }
  reserves_->back(working, uses_tbb ? 0 : threads - 1, if_slow, lead);
  return working.cost();
}

} // namespace kiln::host
