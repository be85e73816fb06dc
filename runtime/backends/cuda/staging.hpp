// Copies ordinary memory to and from a GPU on several threads.
//
// The driver copies it through a pinned buffer on the calling thread alone, which is far slower
// than the bus.
#pragma once

#include "cuda/calls.hpp"
#include "device/allocation.hpp"

#include <atomic>
#include <mutex>
#include <vector>

namespace kiln::cuda {

/// Thread-safe, and lives as long as its device.
class staging {
public:
  /// Waits for `stream`, and then makes the whole copy. False, and it does neither, if the driver's
  /// own copy is as good. The context must be current.
  bool copy(context_handle context, stream_handle stream, void* destination, const void* source,
            std::size_t bytes);

private:
  /// What one thread copies through.
  struct bay {
    std::unique_ptr<runtime::allocation> buffer;
    owned<stream_handle> stream;
  };
  struct job;

  bay take_bay(context_handle context);
  void work_on(job& shared) noexcept;

  std::atomic<std::uint64_t> offered_bytes_ = 0;
  std::mutex mutex_;
  std::vector<bay> idle_;
};

} // namespace kiln::cuda
