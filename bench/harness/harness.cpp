// The main function of every contestant: runs the benchmarks that its arguments name, or all.
#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace bench {
namespace {

constexpr double sample_seconds = 0.005;
constexpr double warm_up_seconds = 0.05;
constexpr double measuring_seconds = 0.15;
constexpr int least_samples = 3;
constexpr std::size_t checked_outputs = 1000;

std::vector<implementation>& implementations() {
  static std::vector<implementation> all;
  return all;
}

/// The implementations of the benchmark that is running.
std::vector<implementation> entrants;
bool any_failed = false;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class contest {
public:
  contest(const trial& plan, const void* workload, std::size_t output_bytes)
      : plan_(plan), workload_(workload), output_bytes_(output_bytes),
        output_(memory_.allocate(plan.outputs * output_bytes)) {}

  double seconds_per_launch(const implementation& entrant, int launches) {
    const double start = now();
    for (int i = 1; i <= launches; ++i) {
      entrant.launch(workload_, output_);
      if (plan_.wait_for_each || i == launches) {
        device::wait();
      }
    }
    return (now() - start) / launches;
  }

  /// Compiles and warms the entrant, and returns how many launches fill a sample.
  int warm_up(const implementation& entrant) {
    seconds_per_launch(entrant, 1);
    int launches = 1;
    for (const double start = now(); now() - start < warm_up_seconds;) {
      launches =
          static_cast<int>(std::ceil(sample_seconds / seconds_per_launch(entrant, launches)));
    }
    return launches;
  }

  /// Runs after the timing, so that it sees the code that was timed, and on poisoned memory.
  bool is_right(const implementation& entrant, const output_check& check) {
    std::vector<std::byte> bytes(plan_.outputs * output_bytes_, std::byte{0xff});
    device::copy(output_, bytes.data(), bytes.size());
    seconds_per_launch(entrant, 1);
    device::copy(bytes.data(), output_, bytes.size());
    const std::size_t count = std::min(plan_.outputs, checked_outputs);
    double wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t index = count == 1 ? 0 : i * (plan_.outputs - 1) / (count - 1);
      wrong += check(index, &bytes[index * output_bytes_]) ? 0 : 1;
    }
    return wrong <= plan_.tolerance.outliers * static_cast<double>(count);
  }

private:
  const trial& plan_;
  const void* workload_;
  std::size_t output_bytes_;
  device_memory memory_;
  void* output_;
};

void run_benchmark(const benchmark& entry) {
  entrants.clear();
  for (const implementation& candidate : implementations()) {
    if (std::string_view(candidate.workload) == entry.workload) {
      entrants.push_back(candidate);
    }
  }
  try {
    if (!entrants.empty()) {
      entry.run(entry.name);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", entry.name, error.what());
    any_failed = true;
  }
  std::fflush(stdout);
}

} // namespace

registration::registration(std::initializer_list<implementation> added) {
  implementations().insert(implementations().end(), added);
}

void* device_memory::allocate(std::size_t bytes) {
  return blocks_.emplace_back(device::allocate(bytes), device::release).get();
}

void* device_memory::upload(const void* values, std::size_t bytes) {
  void* block = allocate(bytes);
  device::copy(block, values, bytes);
  return block;
}

bool is_close(double value, double expected, double error) {
  return std::abs(value - expected) <= error * (1 + std::abs(expected));
}

void run_trial(const trial& plan, const void* workload, std::size_t output_bytes,
               const output_check& check) {
  contest race(plan, workload, output_bytes);
  std::vector<int> launches(entrants.size());
  std::ranges::transform(entrants, launches.begin(),
                         [&](const implementation& entrant) { return race.warm_up(entrant); });
  std::vector<double> best(entrants.size(), INFINITY);
  const double end = now() + measuring_seconds * static_cast<double>(entrants.size());
  for (int sample = 0; sample < least_samples || now() < end; ++sample) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      best[i] = std::min(best[i], race.seconds_per_launch(entrants[i], launches[i]));
    }
  }
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    if (race.is_right(entrants[i], check)) {
      std::printf("%s\t%s\t%.6g\t%.6g\t%s\n", plan.name, entrants[i].variant, best[i],
                  plan.work.amount, plan.work.unit);
    } else {
      std::printf("%s\t%s\twrong\n", plan.name, entrants[i].variant);
      any_failed = true;
    }
  }
}

} // namespace bench

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  const std::vector<bench::benchmark> all = bench::benchmarks();
  for (const std::string_view name : wanted) {
    if (std::ranges::find(all, name, &bench::benchmark::name) == all.end()) {
      std::fprintf(stderr, "no benchmark is called %s; there are:\n", std::string(name).c_str());
      for (const bench::benchmark& entry : all) {
        std::fprintf(stderr, "  %s\n", entry.name);
      }
      return EXIT_FAILURE;
    }
  }
  std::printf("device\t%s\n", bench::device::name().c_str());
  for (const bench::benchmark& entry : all) {
    if (wanted.empty() || std::ranges::find(wanted, entry.name) != wanted.end()) {
      bench::run_benchmark(entry);
    }
  }
  return bench::any_failed ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
