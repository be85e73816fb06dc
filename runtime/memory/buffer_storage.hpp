// A buffer's copies on the host and on devices, and which of them are current.
#pragma once

#include "device/device.hpp"
#include "memory/interval_map.hpp"

#include <kiln/abi/counted.hpp>

namespace kiln::runtime {

/// Ranges are in bytes, and never empty. A null `device*` means the host's memory.
class buffer_storage : public sycl::detail::counted {
public:
  /// Returns the host's copy. Called at most once, when one is first needed.
  using host_source = std::function<void*()>;

  /// `initial` holds the first contents, or is null. It may be what `source` returns.
  buffer_storage(std::size_t bytes, std::size_t alignment, const void* initial, host_source source);

  /// The program's mutex that guards the host's copy, if it gave one.
  std::mutex* mutex = nullptr;
  /// Whether an accessor that can write was ever made, or the program forced the write-back.
  std::atomic<bool> has_writer = false;

  std::size_t bytes() const { return bytes_; }

  /// The start of `owner`'s copy, which is allocated on first use and then never moves.
  std::byte* address(device* owner);
  /// Makes the range current in `owner`'s copy. Every command that wrote it elsewhere must be
  /// complete.
  void fetch(device* owner, std::size_t begin, std::size_t end);
  /// Makes `owner`'s the only copy in which the range is current.
  void mark_written(device* owner, std::size_t begin, std::size_t end);

private:
  /// A bit for the host, then one for each element of `device_copies_`.
  using device_set = std::uint64_t;
  struct device_copy {
    device* owner;
    std::unique_ptr<allocation> memory;
  };

  std::byte* host_copy();
  std::size_t index_of(device* owner);
  device_set bit_of(device* owner);

  const std::size_t bytes_;
  const std::size_t alignment_;
  const std::byte* const initial_;
  const host_source host_source_;

  std::mutex copies_mutex_;
  std::byte* host_ = nullptr;
  std::vector<device_copy> device_copies_;
  interval_map<device_set> current_;
};

} // namespace kiln::runtime
