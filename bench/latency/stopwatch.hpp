// Times work and prints it as a row of results.
#pragma once

#include <chrono>
#include <cstdio>

namespace bench {

template <typename Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline void report(const char* name, double seconds) {
  std::printf("%s\tplain\t%.6g\n", name, seconds);
}

} // namespace bench
