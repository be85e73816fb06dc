// Brings Kiln's state whole into a forked child, which has none of its parent's other threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace kiln {

/// How many forks lie between this process and the one that loaded Kiln. Whatever was made under
/// another number has lost its threads.
std::uint32_t fork_generation();

/// While one lives, `fork` waits. For compilations, which end by themselves and hold locks that
/// Kiln cannot reach. Make it before taking any lock.
class fork_delay {
public:
  fork_delay();
  fork_delay(const fork_delay&) = delete;
  fork_delay& operator=(const fork_delay&) = delete;
  ~fork_delay();
};

/// Suspends this thread's delays, around a call that may wait for a thread that forks. PoCL forks
/// to run its linker, on any thread and under its own locks.
class fork_allowance {
public:
  fork_allowance();
  fork_allowance(const fork_allowance&) = delete;
  fork_allowance& operator=(const fork_allowance&) = delete;
  ~fork_allowance();
};

/// Free in a forked child, whoever held it in the parent. For a lock that is held too long for
/// `fork` to wait, and whose state is of use at any moment.
class fork_safe_mutex {
public:
  void lock() {
    const std::uint32_t held_here = fork_generation() + 1;
    while (holder_.exchange(held_here, std::memory_order_acquire) == held_here) {
      holder_.wait(held_here, std::memory_order_relaxed);
    }
  }
  void unlock() {
    holder_.store(0, std::memory_order_release);
    holder_.notify_one();
  }

private:
  std::atomic<std::uint32_t> holder_ = 0;
};

/// The order of locks: the holder of one takes only those of a later rank.
enum class fork_rank : std::uint8_t { scheduler, table, jobs, leaf };

/// `before` runs in the thread that forks, and `after` in both processes. In the child it must not
/// start a thread. Whatever they refer to must never be destroyed.
void on_fork(fork_rank rank, std::function<void()> before,
             std::function<void(bool is_child)> after);

/// A child gets `mutex` unlocked, and what it guards in one piece.
template <typename Mutex>
void hold_across_fork(fork_rank rank, Mutex& mutex) {
  on_fork(rank, [&] { mutex.lock(); }, [&](bool) { mutex.unlock(); });
}

} // namespace kiln
