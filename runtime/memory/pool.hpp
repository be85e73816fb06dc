// Keeps the blocks that a program frees, for its next allocations. A GPU's driver takes up to
// milliseconds for each, and may wait for the device.
#pragma once

#include "base/lifecycle/fork.hpp"
#include "device/allocation.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace kiln::runtime {

/// Thread-safe. It must outlive what it allocates.
class memory_pool {
public:
  /// Null if the driver has no memory.
  using source =
      std::function<std::unique_ptr<allocation>(std::size_t bytes, std::size_t alignment)>;

  /// Past `most_kept_bytes`, the blocks that were freed longest ago go back to the driver.
  memory_pool(source driver, std::size_t most_kept_bytes)
      : driver_(std::move(driver)), most_kept_bytes_(most_kept_bytes) {}

  /// The share of a device's memory that leaves other libraries and processes room.
  static constexpr std::size_t share_of(std::size_t device_bytes) { return device_bytes / 16; }
  /// Pinned memory cannot be swapped out, so little of it is kept.
  static constexpr std::size_t most_pinned_bytes = std::size_t{512} << 20;

  /// Null if there is no memory even after `give_back`.
  std::unique_ptr<allocation> allocate(std::size_t bytes, std::size_t alignment);
  /// Returns every kept block to the driver. False if there was none.
  bool give_back() { return trim(0); }

private:
  class lease;

  std::unique_ptr<allocation> take(std::size_t bytes, std::size_t alignment);
  void keep(std::unique_ptr<allocation> block, std::size_t bytes);
  bool trim(std::size_t most_bytes);

  const source driver_;
  const std::size_t most_kept_bytes_;
  const std::uint32_t generation_ = fork_generation();

  std::mutex mutex_;
  /// By size, and then by the order in which they were freed.
  std::map<std::pair<std::size_t, std::uint64_t>, std::unique_ptr<allocation>> blocks_;
  std::map<std::uint64_t, std::size_t> sizes_by_age_;
  std::uint64_t frees_ = 0;
  std::size_t kept_bytes_ = 0;
};

} // namespace kiln::runtime
