// A lock for a few instructions on the path of every launch.
#pragma once

#include <sycl/detail/race_detector.hpp>

#include <atomic>
#include <unistd.h>

namespace kiln {

/// Half the atomic operations of a std::mutex, and no call. Its holder must not block.
class spin_lock {
public:
  void lock() noexcept {
    for (int tries = 0; is_held_.exchange(true, std::memory_order_acquire);) {
      while (is_held_.load(std::memory_order_relaxed)) {
        // Sleeping, unlike yielding, also lets a holder of lower priority finish.
        if (++tries > most_spins) {
          usleep(1);
        }
      }
    }
    KILN_NOTE_ORDER(acquire, this);
  }
  void unlock() noexcept {
    KILN_NOTE_ORDER(release, this);
    is_held_.store(false, std::memory_order_release);
  }

private:
  static constexpr int most_spins = 4096;

  std::atomic<bool> is_held_ = false;
};

} // namespace kiln
