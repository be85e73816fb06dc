// Runs the compilations that no launch waits for.
#include "program/background_builds.hpp"

#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/fork.hpp"
#include "base/lifecycle/threads.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace kiln::program {
namespace {

class build_queue {
public:
  static build_queue& get() {
    static auto* const instance = new build_queue;
    return *instance;
  }

  void add(std::function<void()> build) {
    const std::lock_guard lock(mutex_);
    builds_.push_back(std::move(build));
    if (!is_running_ && !is_exiting()) {
      run_in_background([this] { run(); });
      is_running_ = true;
    }
  }

private:
  build_queue() {
    before_exit([] {
      std::unique_lock lock(get().mutex_);
      get().idle_.wait(lock, [] { return !get().is_running_; });
    });
    on_fork(
        fork_rank::jobs, [this] { mutex_.lock(); },
        [this](bool is_child) {
          if (is_child) {
            std::construct_at(&builds_); // Their destructors could call a driver.
            is_running_ = false;
          }
          mutex_.unlock();
        });
  }

  void run() {
    std::unique_lock lock(mutex_);
    while (!builds_.empty() && !is_exiting()) {
      std::function<void()> build = std::move(builds_.front());
      builds_.pop_front();
      lock.unlock();
      std::exchange(build, nullptr)();
      lock.lock();
    }
    is_running_ = false;
    idle_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> builds_;
  bool is_running_ = false;
};

} // namespace

void build_in_background(std::function<void()> build) { build_queue::get().add(std::move(build)); }

} // namespace kiln::program
