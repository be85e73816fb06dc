// Every live allocation of unified shared memory, found by any address inside it.
#pragma once

#include "base/spin_lock.hpp"
#include "device/device.hpp"

#include <kiln/abi/counted.hpp>

#include <map>
#include <optional>

namespace kiln::runtime {

using sycl::detail::counted;
using sycl::detail::ref;

struct usm_block {
  std::byte* start;
  std::size_t bytes;
  memory_kind kind;
  bool is_on_host;
  device* owner;
  const counted* context;
  std::uint64_t serial = 0; ///< Tells it from a later allocation at the same address.
};

/// Thread-safe.
class usm_table {
public:
  /// Never destroyed: static objects may free their memory.
  static usm_table& get();

  /// Keeps `context` alive, so that the memory outlives the queue that it was made with.
  void* add(std::unique_ptr<allocation> memory, std::size_t bytes, memory_kind kind, device& owner,
            counted& context);
  /// Frees the allocation that starts at `start`. False if there is none.
  bool remove(const void* start);
  std::optional<usm_block> find(const void* address) const;
  /// How many allocations have been freed.
  std::uint64_t removals() const { return removals_.load(std::memory_order_relaxed); }

private:
  usm_table() { hold_across_fork(fork_rank::leaf, mutex_); }

  struct entry {
    usm_block block;
    ref<counted> context;
    std::unique_ptr<allocation> memory;
  };

  mutable spin_lock mutex_;
  std::map<std::uintptr_t, entry> entries_;
  std::uint64_t additions_ = 0;
  std::atomic<std::uint64_t> removals_ = 0;
};

} // namespace kiln::runtime
