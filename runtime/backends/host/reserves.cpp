// Background threads that join a team which has proved too small.
#include "host/reserves.hpp"

#include "base/lifecycle/processors.hpp"
#include "base/lifecycle/threads.hpp"

#include <thread>
#include <utility>

namespace kiln::host {
namespace {

/// The looks go on for about 10 ms after the last team, so that a program which launches now and
/// then need not wake a thread each time.
constexpr unsigned most_idle_looks = 40;

} // namespace

void reserves::open(team& working, unsigned at_once, unsigned if_slow) {
  const std::lock_guard lock(mutex_);
  if (if_slow != 0 && !is_looking_) {
    run_in_background([self = shared_from_this()] { self->look(); });
    is_looking_ = true;
  }
  send(at_once);
  team_ = &working;
  if_slow_ = if_slow;
  ++teams_opened_;
}

std::exception_ptr reserves::close() {
  std::unique_lock lock(mutex_);
  team_ = nullptr;
  if_slow_ = 0;
  all_left_.wait(lock, [&] { return helping_ == 0; });
  return std::exchange(error_, nullptr);
}

void reserves::send(unsigned threads) {
  for (unsigned share = 1; share <= threads; ++share) {
    run_in_background([self = shared_from_this(), share] { self->help(share); });
  }
}

void reserves::help(std::size_t share) {
  std::unique_lock lock(mutex_);
  team* const joined = team_;
  if (joined == nullptr) {
    return;
  }
  ++helping_;
  lock.unlock();
  std::exception_ptr error;
  try {
    // All the threads may be taking from one share.
    joined->take_part(share, {1, 2 * std::uint64_t{processor_count()}});
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  error_ = error ? error : error_;
  if (--helping_ == 0) {
    all_left_.notify_one();
  }
}

void reserves::look() {
  std::unique_lock lock(mutex_);
  for (unsigned idle_looks = 0; idle_looks < most_idle_looks;) {
    const std::uint64_t seen = teams_opened_;
    lock.unlock();
    std::this_thread::sleep_for(look_interval);
    lock.lock();
    if (seen != teams_opened_) {
      idle_looks = 0;
    } else {
      send(std::exchange(if_slow_, 0));
      ++idle_looks;
    }
  }
  is_looking_ = false;
}

} // namespace kiln::host
