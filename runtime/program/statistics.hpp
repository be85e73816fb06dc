// This process's counters, and the log of KILN_LOG=jit.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace kiln::program {

struct counters {
  std::atomic<std::uint64_t> kernels_compiled;
  std::atomic<std::uint64_t> codelets_compiled;
  std::atomic<std::uint64_t> disk_hits;
  std::atomic<std::uint64_t> memory_hits;
  std::atomic<std::uint64_t> jit_nanoseconds;
  std::atomic<std::uint64_t> driver_nanoseconds;
};

inline counters statistics;

bool is_logging();

/// Writes one line to stderr, whole, if KILN_LOG asks for it.
void log_line(const std::string& text);

} // namespace kiln::program
