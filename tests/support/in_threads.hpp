// Shares numbered cases among threads, so that one process can compile on every core.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <vector>

/// Calls `run(worker, index)` for each index below `count`, on as many threads as KILN_TEST_THREADS
/// says, or on one. Each thread makes a `Worker` of its own.
template <typename Worker, typename Run>
void in_threads(std::size_t count, Run run) {
  const char* wanted = std::getenv("KILN_TEST_THREADS");
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::max(wanted != nullptr ? std::atoi(wanted) : 1, 1));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      Worker worker;
      for (std::size_t index = next++; index < count; index = next++) {
        run(worker, index);
      }
    });
  }
  for (std::future<void>& thread : threads) {
    thread.get();
  }
}
