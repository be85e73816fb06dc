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
  std::unique_lock lock(mutex_);
  team_ = &working;
  if_slow_ = if_slow;
  ++teams_opened_;
  const bool starts_looking = if_slow != 0 && !std::exchange(is_looking_, true);
  lock.unlock();
  if (starts_looking) {
    run_in_background([self = shared_from_this()] { self->look(); });
  }
  send(at_once);
}

std::exception_ptr reserves::close() {
  std::unique_lock lock(mutex_);
  team_ = nullptr;
  if_slow_ = 0;
  while (const unsigned helping = helping_) {
    lock.unlock();
    helping_.wait(helping);
    lock.lock();
  }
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
  --helping_;
  lock.unlock();
  helping_.notify_one();
}

void reserves::look() {
  std::uint64_t seen = 0;
  for (unsigned idle_looks = 0; idle_looks < most_idle_looks;) {
    std::this_thread::sleep_for(look_interval);
    std::unique_lock lock(mutex_);
    idle_looks = std::exchange(seen, teams_opened_) == teams_opened_ ? idle_looks + 1 : 0;
    const unsigned wanted = idle_looks != 0 ? std::exchange(if_slow_, 0) : 0;
    is_looking_ = idle_looks < most_idle_looks;
    lock.unlock();
    send(wanted);
  }
}

} // namespace kiln::host
