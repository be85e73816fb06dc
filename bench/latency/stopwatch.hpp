// Times work and prints it as a row of results.
#pragma once

#include <cstdio>
#include <ctime>

namespace bench {

/// Not <chrono>, whose own parsing would be a large part of the compile times that are measured.
inline double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

template <typename Work>
double seconds_for(Work work) {
  const double start = now();
  work();
  return now() - start;
}

inline void report(const char* name, double seconds) {
  std::printf("%s\tplain\t%.6g\n", name, seconds);
}

} // namespace bench
