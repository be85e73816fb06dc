// Holds the scheduler's one lock, under which no driver, kernel or code of the user's may run.
#pragma once

#include "base/assert.hpp"

#include <functional>
#include <mutex>

namespace kiln::runtime {

class command;

class scheduler_lock {
public:
  explicit scheduler_lock(std::mutex& mutex);
  ~scheduler_lock() { is_held_ = false; }

  static bool is_held_by_this_thread();
  /// Runs and destroys `work` now or, if this thread holds the lock, on another. For the last
  /// reference to an object, which can drop anywhere.
  static void run_unlocked(std::function<void()> work);

  template <typename Work>
  void release_for(Work work) noexcept {
    is_held_ = false;
    guard_.unlock();
    work();
    guard_.lock();
    is_held_ = true;
  }

  /// May return before the command has changed.
  void sleep_on(command& watched);
  static void wake_sleepers_on(command& changed);

private:
  bool& is_held_; ///< Finding a thread's variable takes a call.
  std::unique_lock<std::mutex> guard_;
};

} // namespace kiln::runtime
