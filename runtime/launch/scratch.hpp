// The global memory in which reductions combine their partial results.
#pragma once

#include "device/device.hpp"

namespace kiln::runtime {

/// The kernels on one stream that use it never overlap, so they share one of these. Thread-safe.
class shared_scratch {
public:
  /// `kernel_scratch`'s counters, all zero, and after them at least `bytes`.
  std::shared_ptr<allocation> reserve(device& owner, std::size_t bytes);
  /// No less than has ever been asked for.
  std::size_t capacity() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

private:
  std::mutex mutex_;
  std::shared_ptr<allocation> memory_;
  std::size_t bytes_ = 0;
};

} // namespace kiln::runtime
