// Threads for work that may block for any length of time.
#include "base/lifecycle/threads.hpp"

#include "base/float_environment.hpp"
#include "base/lifecycle/fork.hpp"
#include "base/lifecycle/processors.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <vector>

namespace kiln {
namespace {

thread_local bool in_background = false;

/// A thread is added only when a job is waiting and none is on its way to it, so a burst of short
/// jobs uses few threads and a burst of blocking ones gets a thread each.
class thread_pool {
public:
  thread_pool() {
    on_fork(
        fork_rank::leaf, [this] { mutex_.lock(); },
        [this](bool is_child) {
          if (is_child) {
            forget_threads();
          }
          mutex_.unlock();
        });
  }

  void run(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    summon();
  }

private:
  /// The waiting jobs belong to the parent, so even their destructors must not run here.
  void forget_threads() {
    std::construct_at(&jobs_);
    std::construct_at(&wake_);
    next_ = sleepers_ = 0;
    threads_ = in_background ? 1 : 0;
    is_summoned_ = false;
  }

  void summon() {
    if (is_summoned_ || next_ == jobs_.size()) {
      return;
    }
    is_summoned_ = true;
    if (sleepers_ > 0) {
      wake_.notify_one();
      return;
    }
    try {
      std::thread([this] { serve(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      // At the limit of threads, the job waits for one that is busy.
      is_summoned_ = false;
      if (threads_ == 0) {
        throw;
      }
    }
  }

  std::function<void()> take() {
    auto job = std::move(jobs_[next_++]);
    if (2 * next_ >= jobs_.size()) {
      jobs_.erase(jobs_.begin(), jobs_.begin() + static_cast<std::ptrdiff_t>(next_));
      next_ = 0;
    }
    return job;
  }

  void serve() {
    in_background = true;
    pthread_setname_np(pthread_self(), "kiln");
    // A new thread has the modes and the processors of whichever thread happened to start it.
    const default_float_environment modes;
    unpin_this_thread();
    std::unique_lock lock(mutex_);
    for (bool is_wanted = true; is_wanted;) {
      is_summoned_ = false;
      while (next_ < jobs_.size()) {
        auto job = take();
        summon();
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
      }
      ++sleepers_;
      is_wanted = wake_.wait_for(lock, std::chrono::seconds(10), [&] { return is_summoned_; });
      --sleepers_;
    }
    --threads_;
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::function<void()>> jobs_; ///< Those from `next_` on are waiting.
  std::size_t next_ = 0;
  std::size_t threads_ = 0;
  std::size_t sleepers_ = 0;
  bool is_summoned_ = false;
};

} // namespace

void run_in_background(std::function<void()> job) {
  // Never destroyed: its threads are detached, and static destructors still submit work.
  static auto* const pool = new thread_pool;
  pool->run(std::move(job));
}

bool is_background_thread() { return in_background; }

} // namespace kiln
