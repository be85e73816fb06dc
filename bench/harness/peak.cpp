// Measures the processor's memory bandwidth and arithmetic peak, with no SYCL involved.
#include <algorithm>
#include <barrier>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>
#include <vector>

#include <sched.h>

namespace {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
#elif defined(__AVX__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

int thread_count() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

/// Runs on every thread the function that `prepare` returns, and prints the best of several rounds.
template <typename Prepare>
void measure(const char* unit, double amount_per_thread, Prepare prepare) {
  constexpr int rounds = 8;
  const int threads = thread_count();
  double best = INFINITY;
  auto last = std::chrono::steady_clock::now();
  bool is_timed = false;
  std::barrier lap(threads, [&]() noexcept {
    const auto now = std::chrono::steady_clock::now();
    best = is_timed ? std::min(best, std::chrono::duration<double>(now - last).count()) : best;
    is_timed = true;
    last = now;
  });
  {
    std::vector<std::jthread> team(threads);
    for (std::jthread& member : team) {
      member = std::jthread([&] {
        auto work = prepare();
        for (int round = 0; round < rounds; ++round) {
          work();
          lap.arrive_and_wait();
        }
      });
    }
  }
  std::printf("%s\tplain\t%.6g\t%.6g\t%s\n", unit, best, amount_per_thread * threads, unit);
}

template <typename T>
void measure_arithmetic(const char* unit) {
  using vector [[gnu::vector_size(vector_bytes)]] = T;
  constexpr int chains = 12; // Enough to hide the latency of two fused multiply-add units.
  constexpr int steps = 2'000'000;
  measure(unit, 2.0 * chains * steps * vector_bytes / sizeof(T), [] {
    return [] {
      volatile T opaque = 0.5;
      const vector factor = vector{} + opaque;
      vector sums[chains];
      for (vector& sum : sums) {
        sum = vector{} + opaque;
      }
      for (int step = 0; step < steps; ++step) {
        for (vector& sum : sums) {
          sum = sum * factor + factor;
        }
      }
      for (const vector& sum : sums) {
        [[maybe_unused]] volatile vector kept = sum;
      }
    };
  });
}

/// Updates in place, so that every byte that crosses the bus is one that is counted.
void measure_bandwidth() {
  const std::size_t count = (std::size_t{1} << 24) / std::min(thread_count(), 16);
  measure("bytes", 3.0 * sizeof(double) * static_cast<double>(count), [&] {
    return [a = std::vector<double>(count, 1), b = std::vector<double>(count, 2)]() mutable {
      for (std::size_t i = 0; i < a.size(); ++i) {
        a[i] += b[i];
      }
      asm volatile("" : : "r"(a.data()) : "memory");
    };
  });
}

} // namespace

int main() {
  measure_bandwidth();
  measure_arithmetic<float>("flop32");
  measure_arithmetic<double>("flop64");
}
