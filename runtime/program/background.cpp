// Compiles on a thread of its own, so that launches need not wait.
#include "program/background.hpp"

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace kiln::program {
namespace {

class worker {
public:
  void add(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (is_closed_) {
      return;
    }
    tasks_.push_back(std::move(task));
    if (!is_running_) {
      std::thread([this] { run(); }).detach();
      is_running_ = true;
    }
  }

  void drain(bool close) {
    if (getpid() != process_) {
      return; // A forked child has the queue, but not the thread.
    }
    std::unique_lock lock(mutex_);
    is_closed_ = is_closed_ || close;
    idle_.wait(lock, [&] { return !is_running_; });
  }

private:
  void run() {
    std::unique_lock lock(mutex_);
    while (!tasks_.empty() && !is_closed_) {
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
    }
    is_running_ = false;
    idle_.notify_all();
  }

  const pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> tasks_;
  bool is_running_ = false;
  bool is_closed_ = false;
};

worker& the_worker() {
  static auto* const instance = new worker;
  return *instance;
}

/// `exit` destroys its thread's thread-local objects before any static one. An atexit handler would
/// be too late for the static objects that a running compilation creates after it was registered.
struct exit_guard {
  ~exit_guard() {
    if (syscall(SYS_gettid) == getpid()) {
      the_worker().drain(true);
    }
  }
};

void guard_this_thread() { [[maybe_unused]] thread_local const exit_guard guard; }

/// The library is usually loaded by the main thread, which usually ends the process.
[[maybe_unused]] const bool is_loader_guarded = (guard_this_thread(), true);

} // namespace

void compile_in_background(std::function<void()> task) {
  guard_this_thread();
  [[maybe_unused]] static const int registered = std::atexit([] { the_worker().drain(true); });
  the_worker().add(std::move(task));
}

void drain_background() { the_worker().drain(false); }

} // namespace kiln::program
