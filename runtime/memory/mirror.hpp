// Shared memory for a device whose own memory the host cannot reach.
//
// The host's pages are mapped at the addresses that the device uses for its own. While the device
// has the current bytes, those pages are protected; touching one fetches its block. Before the
// device next runs something that can reach them, it gets back the blocks that the host wrote. So
// kernels always run on the device's memory, and data that the host leaves alone never moves.
//
// A system call does not fault: given a protected page, it fails with EFAULT.
#pragma once

#include "device/device.hpp"
#include "memory/result_windows.hpp"

#include <map>
#include <optional>

namespace kiln::runtime {

class mirror_set {
public:
  /// How to reach the device. Copies block, and never touch the host's pages at `device_address`.
  class link {
  public:
    virtual ~link() = default;
    virtual void upload(std::byte* device_address, const std::byte* source, std::size_t bytes) = 0;
    virtual void download(std::byte* target, const std::byte* device_address,
                          std::size_t bytes) = 0;
    /// Waits for every command that the device has been given.
    virtual void finish() = 0;
    /// Pins a page of the host's, for as long as the result lives. That has the address at which
    /// kernels reach it. Null if the device cannot.
    virtual std::unique_ptr<allocation> expose(std::byte* /*page*/, std::size_t /*bytes*/) {
      return nullptr;
    }
  };

  explicit mirror_set(link& device);
  /// Every mirror must have been freed.
  ~mirror_set();

  static std::size_t page_bytes();

  /// Mirrors `memory`, which starts on a page and owns all the pages of its first `bytes`. Null if
  /// the host has no room. One that is divided among allocations of `slot_bytes` moves them one by
  /// one.
  std::unique_ptr<allocation> add(std::unique_ptr<allocation> memory, std::size_t bytes,
                                  std::size_t slot_bytes = SIZE_MAX);
  /// Gives the host whole pages of a divided mirror, which no command uses, with any contents.
  void renew(std::byte* start, std::size_t bytes);

  /// Makes the device's copies of what `next` can reach current, and has `enqueue` give the device
  /// that operation, or one that does the same.
  template <typename Enqueue>
  void hand_to_device(const operation& next, const Enqueue& enqueue) {
    is_empty_ ? enqueue(next) : hand_over(next, std::ref(enqueue));
  }
  /// See `device::lend_shared_memory`.
  std::shared_ptr<void> lend_to_device();

private:
  class mirror;

  static bool resolve(std::byte* address);
  mirror* find(const std::byte* address) const;
  void hand_over(const operation& next, const std::function<void(const operation&)>& enqueue);
  void hand_all_to_device();
  /// If some can stay on the host, returns a launch that updates them there.
  std::optional<prepared_launch> hand_results(const prepared_launch& launch, bool& is_reached);
  /// Once for each command.
  void keep_fault_handler();
  /// A running kernel may be writing to any part of a block.
  void await_device();

  link& device_;
  std::atomic<bool> is_empty_ = true;
  std::mutex mutex_;
  std::map<const std::byte*, mirror*> mirrors_;
  std::vector<mirror*> on_host_; ///< Those with blocks that the host can access.
  result_windows windows_{std::bind_front(&link::expose, &device_)};
  bool is_device_busy_ = false;
  bool has_fault_handler_ = false;
  /// While there is one, the host takes no block that it has not touched.
  int loans_ = 0;
  /// One sparse file backs every mirror, so that each can be mapped twice.
  int file_ = -1;
  std::size_t file_bytes_ = 0;
};

} // namespace kiln::runtime
