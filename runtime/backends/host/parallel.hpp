// Shares a range of independent units among as many threads as it is worth.
#pragma once

#include "host/reserves.hpp"

#include <functional>

namespace kiln::host {

/// Nanoseconds of one thread's time. UINT64_MAX if it is not known.
struct cost_estimate {
  std::uint64_t expected;
  std::uint64_t most;
};

/// Whether work of this cost could pay for a second thread.
bool may_be_shared(cost_estimate cost);
/// Whether it is expected to pay for one that is already waiting.
bool pays_for_crew(cost_estimate cost);

class crew;

/// One thread at a time may use it.
class unit_runner {
public:
  /// Calls `work` over [0, count), and returns the nanoseconds that all threads together spent in
  /// it. If it costs far more than expected, it spreads over every processor as it runs.
  ///
  /// Each thread starts on the same share at every call, so data stays in its cache and on its
  /// memory node. One that runs out takes pieces of the others' shares.
  std::uint64_t run(std::uint64_t count, cost_estimate cost, unit_function work);

  /// Calls `steps`. The threads that one `run` in it gets stay for the next.
  void keep_threads(const std::function<void()>& steps);

private:
  std::uint64_t run_in_team(std::uint64_t count, unsigned threads, unsigned if_slow,
                            piece_rule pieces, unit_function work);

  std::shared_ptr<reserves> reserves_;
  crew* crew_ = nullptr;
};

} // namespace kiln::host
