// Measures elapsed time.
#pragma once

#include <cstdint>
#include <ctime>

namespace kiln {

inline std::uint64_t monotonic_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

struct stopwatch {
  std::uint64_t start = monotonic_nanoseconds();

  double seconds() const { return static_cast<double>(monotonic_nanoseconds() - start) * 1e-9; }
};

} // namespace kiln
