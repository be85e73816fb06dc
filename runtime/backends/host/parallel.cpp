// Shares a range of independent units among TBB's threads.
#include "host/parallel.hpp"

#include "base/stopwatch.hpp"

#include <sycl/detail/race_detector.hpp>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <sched.h>
#include <span>
#include <thread>

namespace kiln::host {
namespace {

/// Nanoseconds of work that pay for claiming a piece, and for one more thread.
constexpr float least_piece_cost = 1'000;
constexpr float least_thread_cost = 4'000;

/// One thread's units. Each is on a cache line of its own.
struct alignas(64) share {
  std::atomic<std::uint64_t> next;
  std::uint64_t end;
};

/// An arena of its own draws on the process's one pool of workers, and keeps a thread that waits
/// for a kernel from picking up the program's other tasks.
tbb::task_arena& arena() {
  static auto* const instance = new tbb::task_arena(static_cast<int>(thread_count()));
  return *instance;
}

/// Takes a quarter of what is left each time: long runs at first, and short ones to even out the
/// end.
bool consume(share& units, std::uint64_t least_piece, unit_function work) {
  bool did_work = false;
  std::uint64_t begin = units.next.load(std::memory_order_relaxed);
  while (begin < units.end) {
    const std::uint64_t end =
        std::min(units.end, begin + std::max(least_piece, (units.end - begin) / 4));
    if (units.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) {
      work(begin, end);
      did_work = true;
      begin = units.next.load(std::memory_order_relaxed);
    }
  }
  return did_work;
}

} // namespace

unsigned thread_count() {
  // Not asked of TBB, so that a program whose kernels are all tiny never starts it.
  static const unsigned count = [] {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? static_cast<unsigned>(CPU_COUNT(&allowed))
               : std::max(std::thread::hardware_concurrency(), 1U);
  }();
  return count;
}

float run_in_parallel(std::uint64_t count, float expected_cost, unit_function work) {
  const auto worthwhile = static_cast<std::uint64_t>(
      std::clamp(expected_cost / least_thread_cost, 1.F, static_cast<float>(thread_count())));
  const std::size_t threads = std::min(worthwhile, count);
  const auto least_piece = std::max<std::uint64_t>(
      static_cast<std::uint64_t>(static_cast<float>(count) * least_piece_cost / expected_cost), 1);

  void* memory = __builtin_alloca_with_align(threads * sizeof(share), 8 * alignof(share));
  const std::span shares(static_cast<share*>(memory), threads);
  const auto boundary = [&](std::size_t i) {
    return i * (count / threads) + std::min(i, count % threads);
  };
  for (std::size_t i = 0; i < threads; ++i) {
    new (&shares[i]) share{boundary(i), boundary(i + 1)};
  }

  std::atomic<std::uint64_t> cost = 0;
  const auto take_part = [&](std::size_t) {
    KILN_NOTE_ORDER(acquire, memory);
    const std::size_t own = tbb::this_task_arena::current_thread_index();
    const std::uint64_t start = monotonic_nanoseconds();
    bool did_work = false;
    for (std::size_t i = 0; i < threads; ++i) {
      did_work |= consume(shares[(own + i) % threads], least_piece, work);
    }
    if (did_work) {
      cost.fetch_add(monotonic_nanoseconds() - start, std::memory_order_relaxed);
    }
    KILN_NOTE_ORDER(release, &cost);
  };
  KILN_NOTE_ORDER(release, memory);
  arena().execute(
      [&] { tbb::parallel_for(std::size_t{0}, threads, take_part, tbb::static_partitioner()); });
  KILN_NOTE_ORDER(acquire, &cost);
  return static_cast<float>(cost.load());
}

} // namespace kiln::host
