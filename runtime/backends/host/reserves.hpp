// Background threads that join a team which has proved too small.
#pragma once

#include "base/lifecycle/fork.hpp"
#include "base/spin_lock.hpp"
#include "host/team.hpp"

#include <chrono>
#include <memory>
#include <mutex>

namespace kiln::host {

/// Serves one team at a time. A team never waits for a thread that has not joined it.
class reserves : public std::enable_shared_from_this<reserves> {
public:
  /// A team that is at work at two looks in a row gets help. Only a team that leaves a processor
  /// idle is looked at, so the looks take nothing from it.
  static constexpr std::chrono::microseconds look_interval{250};

  /// Calls `lead`, which returns once no unit is left to take. `at_once` threads are sent to help,
  /// and `if_slow` more if it takes long. Returns when they have left, and throws what any did.
  template <typename Lead>
  void back(team& working, unsigned at_once, unsigned if_slow, const Lead& lead) {
    try {
      open(working, at_once, if_slow);
      lead();
    } catch (...) {
      close();
      throw;
    }
    if (const std::exception_ptr error = close()) {
      std::rethrow_exception(error);
    }
  }

  const std::uint32_t generation = fork_generation(); ///< Of its threads.

private:
  void open(team& working, unsigned at_once, unsigned if_slow);
  std::exception_ptr close();
  void send(unsigned threads);
  void help(std::size_t share);
  void look();

  spin_lock mutex_;
  team* team_ = nullptr;
  std::uint64_t teams_opened_ = 0;
  unsigned if_slow_ = 0;
  std::atomic<unsigned> helping_ = 0; ///< Grows only under the lock, and while there is a team.
  bool is_looking_ = false;
  std::exception_ptr error_;
};

} // namespace kiln::host
