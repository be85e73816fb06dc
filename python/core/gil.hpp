// Lets other Python threads run while this one waits or compiles.
#pragma once

#include <nanobind/nanobind.h>

#include <cxxabi.h>
#include <mutex>
#include <type_traits>
#include <unistd.h>

namespace kiln::python {

class released_gil {
public:
  released_gil() = default;
  released_gil(const released_gil&) = delete;
  released_gil& operator=(const released_gil&) = delete;

  /// Once Python is exiting, it ends a daemon thread here with pthread_exit. That cannot unwind
  /// through a destructor, so the thread sleeps until the process ends.
  ~released_gil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (const ::abi::__forced_unwind&) {
      for (;;) {
        pause();
      }
    }
  }

private:
  PyThreadState* state_ = PyEval_SaveThread();
};

template <typename Function>
std::invoke_result_t<Function> without_gil(const Function& function) {
  const released_gil meanwhile;
  return function();
}

/// For a mutex whose holder may be waiting for the GIL.
inline std::unique_lock<std::recursive_mutex> lock_beside_gil(std::recursive_mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) {
    without_gil([&] { lock.lock(); });
  }
  return lock;
}

} // namespace kiln::python
