// Threads that stay at work from one operation of a graph to the next.
#pragma once

#include "host/team.hpp"

#include <oneapi/tbb/task_group.h>

#include <exception>
#include <vector>

namespace kiln::host {

/// Its helpers are TBB's workers, which here watch for the next team instead of going back to TBB.
/// A team never waits for one that has not joined it. It must live inside the arena, on one thread.
class crew {
public:
  /// Its helpers make room between teams while `outside` counts a thread that waits for the arena.
  explicit crew(const std::atomic<unsigned>& outside);
  crew(const crew&) = delete;
  crew& operator=(const crew&) = delete;
  ~crew();

  /// Takes part in `working` with up to `threads - 1` helpers, until all have left it. Throws what
  /// any of them did.
  void run(team& working, unsigned threads, piece_rule pieces);

private:
  /// What the helpers watch. Between teams it calls for no threads.
  struct alignas(8) call {
    bool is_for(unsigned share, std::uint32_t done) const {
      return number != done && share < threads;
    }

    std::uint32_t number;
    std::uint16_t threads;
    std::uint16_t joined;
  };

  void help(unsigned share);
  /// Returns when it is idle, or in the way. `done` is the last call that it has answered.
  void answer_calls(unsigned share, std::uint32_t& done);
  void take_part(unsigned share);

  const std::atomic<unsigned>& outside_;
  alignas(64) std::atomic<call> call_{};
  team* team_ = nullptr;
  piece_rule pieces_{};
  alignas(64) std::atomic<bool> is_dismissed_ = false;
  std::atomic_flag has_failed_;
  std::exception_ptr error_;
  /// For each share, whether its helper is here or on its way.
  std::vector<std::atomic<bool>> is_manned_;
  tbb::task_group helpers_;
};

} // namespace kiln::host
