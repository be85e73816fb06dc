// Times and checks every implementation of a workload.
#pragma once

#include "device.hpp"

#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

namespace bench {

/// What one launch does, for the rate and the share of the machine's peak.
struct work {
  double amount = 0;
  const char* unit = "-"; ///< "bytes", "flop32", "flop64", or "-" if no count is meaningful.
};

/// How close a result must be to the host's.
struct tolerance {
  double error = 0;    ///< Relative to 1 + |expected|.
  double outliers = 0; ///< The share of outputs that may differ freely, in chaotic workloads.
};

struct trial {
  const char* name;
  std::size_t outputs;
  bench::work work;
  bench::tolerance tolerance;
  bool wait_for_each = false;
};

/// Owns device memory, and passes a workload device copies of its inputs.
class device_memory {
public:
  template <typename T>
  T* operator()(const std::vector<T>& values) {
    return static_cast<T*>(upload(values.data(), values.size() * sizeof(T)));
  }
  void* allocate(std::size_t bytes);

private:
  void* upload(const void* values, std::size_t bytes);

  std::vector<std::unique_ptr<void, void (*)(void*)>> blocks_;
};

/// Whether output `index`, whose bytes are given, is right.
using output_check = std::function<bool(std::size_t index, const std::byte* output)>;

/// Prints `name variant seconds amount unit` for each implementation that gets the right results.
void run_trial(const trial& plan, const void* workload, std::size_t output_bytes,
               const output_check& check);

bool is_close(double value, double expected, double error);

/// `make(place)` builds the workload, passing each input vector through `place`. `expect(workload,
/// index)` computes an output on the host; outputs are compared as arrays of `Scalar`.
template <typename Scalar, typename Make, typename Expect>
void run(const trial& plan, Make make, Expect expect) {
  device_memory on_device;
  const auto on_host = [](const auto& values) { return values.data(); };
  const auto workload = make(on_device);
  const auto reference = make(on_host);
  using result = typename decltype(workload)::result;
  run_trial(plan, &workload, sizeof(result), [&](std::size_t index, const std::byte* output) {
    const result expected = expect(reference, index);
    for (std::size_t offset = 0; offset < sizeof(result); offset += sizeof(Scalar)) {
      Scalar got;
      Scalar wanted;
      std::memcpy(&got, output + offset, sizeof got);
      std::memcpy(&wanted, reinterpret_cast<const std::byte*>(&expected) + offset, sizeof wanted);
      if (!is_close(got, wanted, plan.tolerance.error)) {
        return false;
      }
    }
    return true;
  });
}

/// The same values in [low, high) for the same `seed`, in every contestant.
template <typename T>
std::vector<T> random_values(std::size_t count, double low, double high, std::uint64_t seed) {
  std::vector<T> values(count);
  for (T& value : values) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    value = static_cast<T>(low + (high - low) * 0x1p-31 * static_cast<std::int32_t>(seed >> 33));
  }
  return values;
}

struct benchmark {
  const char* name;
  const char* workload;
  void (*run)(const char* name);
};

/// Every benchmark, in the order of the tables.
std::vector<benchmark> benchmarks();

} // namespace bench
