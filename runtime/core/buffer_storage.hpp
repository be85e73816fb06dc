// A buffer's copies on the host and on devices, which of them are current, and who uses them.
#pragma once

#include "core/command.hpp"
#include "core/interval_map.hpp"

namespace kiln::core {

/// Ranges are in bytes, and never empty. A null `device*` means the host's memory.
class buffer_storage final : public counted {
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

  /// The start of the copy in a memory, which is allocated on first use and then never moves.
  std::byte* address(device* place);
  /// Makes the range current in `place`. Every command that wrote it elsewhere must be complete.
  void fetch(device* place, std::size_t begin, std::size_t end);
  /// Makes `place` the only memory in which the range is current.
  void mark_written(device* place, std::size_t begin, std::size_t end);

  /// Appends the incomplete commands that must precede `user`, and records it for later ones.
  /// Needs the scheduler's lock.
  void record_use(command& user, const requirement& use, std::vector<command*>& conflicts);

private:
  /// A bit for the host, then one for each element of `device_copies_`.
  using place_set = std::uint64_t;
  struct device_copy {
    device* place;
    std::unique_ptr<allocation> memory;
  };
  struct users {
    ref<command> writer;
    std::vector<ref<command>> readers; ///< Since the writer.
  };

  std::byte* host_copy();
  std::size_t index_of(device* place);
  place_set bit_of(device* place);

  const std::size_t bytes_;
  const std::size_t alignment_;
  const std::byte* const initial_;
  const host_source host_source_;

  std::mutex copies_mutex_;
  std::byte* host_ = nullptr;
  std::vector<device_copy> device_copies_;
  interval_map<place_set> current_;

  interval_map<users> users_;
};

} // namespace kiln::core
