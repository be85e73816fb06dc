// A pinned buffer through which short copies reach the host's ordinary memory.
//
// On an H200 that takes 6.5 us, where the driver's own way takes 8.2.
#pragma once

#include "cuda/blocks.hpp"

#include <cstring>
#include <mutex>

namespace kiln::cuda {

class landing {
public:
  static constexpr std::size_t bytes = 4096;

  /// Before any `receive`. Pinning memory is slow, so the device's start does it.
  void allocate(context_handle context) { buffer_ = allocate_pinned(context, bytes, bytes); }

  /// Has `fetch` write to the buffer, and copies that on. False, and it does neither, if another
  /// thread has the buffer or there was no memory for one.
  bool receive(std::byte* destination, std::size_t count, const auto& fetch) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !buffer_) {
      return false;
    }
    fetch(buffer_->data);
    std::memcpy(destination, buffer_->data, count);
    return true;
  }

private:
  std::mutex mutex_;
  block buffer_;
};

} // namespace kiln::cuda
