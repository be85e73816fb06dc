// The out-of-line part of kiln::statistics.
#include <sycl/ext/kiln/statistics.hpp>

#include "program/statistics.hpp"

#include <algorithm>
#include <cstring>

void sycl::detail::read_statistics(void* out, std::size_t bytes) {
  const ::kiln::program::counters& counted = ::kiln::program::statistics;
  const ext::kiln::jit_statistics now{counted.kernels_compiled,
                                      counted.codelets_compiled,
                                      counted.disk_hits,
                                      counted.memory_hits,
                                      static_cast<double>(counted.jit_nanoseconds) * 1e-9,
                                      static_cast<double>(counted.driver_nanoseconds) * 1e-9};
  std::memcpy(out, &now, std::min(bytes, sizeof now));
}
