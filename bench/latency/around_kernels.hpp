// What an application pays around its kernels: one list of rows, for Kiln and for CUDA.
#pragma once

#include "checked_rows.hpp"

#include <algorithm>
#include <vector>

namespace bench::around {

inline constexpr std::size_t count = std::size_t{1} << 26; ///< 256 MB of floats.
inline constexpr std::size_t bytes = count * sizeof(float);
inline constexpr std::size_t group = 256;
inline constexpr std::size_t allocated = std::size_t{1} << 22;
inline constexpr std::size_t summed = std::size_t{1} << 20;
inline constexpr std::size_t binned = std::size_t{1} << 24;
inline constexpr std::size_t bins = 256;
inline constexpr std::size_t tile = 25600; ///< 100 KB of floats.
inline constexpr int long_loop = 200000;
inline constexpr int independent = 8;

constexpr std::size_t bin_of(std::size_t i) { return i * 2654435761U >> 8 & (bins - 1); }

/// Each of `Gpu`'s functions waits for what it starts. Its `x` and `y` are on the device.
template <typename Gpu>
int time_all(Gpu& gpu) {
  checked_rows rows;
  std::vector<float> ordinary(count, 1.F);
  std::fill_n(gpu.pinned, count, 1.F);
  const auto holds = [&](const float* place, float value) {
    return [&gpu, place, value] {
      float seen = -1;
      gpu.copy(&seen, place, sizeof seen);
      return seen == value;
    };
  };
  const auto copy = [&](const char* name, float* to, const float* from, std::size_t size) {
    const float zero = 0;
    float* const last = to + size / sizeof(float) - 1;
    gpu.copy(last, &zero, sizeof zero);
    rows.time(name, size == bytes ? 4 : 200, [&] { gpu.copy(to, from, size); }, holds(last, 1));
  };
  copy("256_MB_to_the_device", gpu.x, ordinary.data(), bytes);
  copy("256_MB_to_the_host", ordinary.data(), gpu.x, bytes);
  copy("256_MB_to_the_device,_pinned", gpu.x, gpu.pinned, bytes);
  copy("256_MB_to_the_host,_pinned", gpu.pinned, gpu.x, bytes);
  copy("4_bytes_to_the_host", ordinary.data(), gpu.x, sizeof(float));
  copy("256_MB_within_the_device", gpu.y, gpu.x, bytes);
  const float* const last = gpu.y + count - 1;
  rows.time("set_256_MB", 5, [&] { gpu.clear(gpu.y, bytes); }, holds(last, 0));
  float seen = 0;
  rows.time(
      "allocate,_use_and_free_16_MB", 20, [&] { gpu.use_new_memory(nullptr); },
      [&] { return gpu.use_new_memory(&seen), seen == 1; });
  // Halving and adding one comes to two.
  rows.time("2,000_small_kernels", 5, [&] { gpu.relax(4096, 2000); }, holds(gpu.y, 2));
  rows.time("eight_kernels_over_256_MB", 5, [&] { gpu.relax(count, 8); }, holds(last, 2));
  rows.time(
      "fill_256_MB_of_shared_memory,_run,_read", 2, [&] { seen = gpu.increase_shared(); },
      [&] { return seen == 2; });
  rows.time(
      "reduce_a_million_to_a_shared_scalar", 100, [&] { seen = gpu.sum(); },
      [&] { return seen == summed; });
  rows.time(
      "a_256_MB_buffer_there_and_back", 3, [&] { gpu.increase(ordinary); },
      holds(&ordinary.back(), 5));
  gpu.clear(gpu.y, bytes);
  rows.time("a_hierarchical_kernel", 5, [&] { gpu.double_by_groups(); }, holds(last, 2));
  rows.time("100_KB_of_local_memory", 20, [&] { gpu.use_local_memory(); }, holds(gpu.y, 1));
  rows.time(
      "eight_independent_kernels", 3, [&] { gpu.run_side_by_side(); },
      holds(gpu.y + independent * group - 1, 2));
  std::size_t in_first_bin = 0;
  for (std::size_t i = 0; i < binned; ++i) {
    in_first_bin += bin_of(i) == 0 ? 1 : 0;
  }
  gpu.clear(gpu.y, bytes);
  rows.time(
      "a_reduction_over_a_span_of_256", 5, [&] { gpu.count_in_bins(); },
      holds(gpu.y, static_cast<float>(6 * in_first_bin)));
  return rows.status();
}

/// The least of some values on each page.
inline float read_each_page(const float* values) {
  float least = values[0];
  for (std::size_t i = 0; i < count; i += 512) {
    least = std::min(least, values[i]);
  }
  return least;
}

} // namespace bench::around
