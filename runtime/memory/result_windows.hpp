// Lets a reduction reach its variable in the host's page of a mirror, so that the page need not
// move.
#pragma once

#include "device/allocation.hpp"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace kiln::runtime {

/// A total that the host sets and reads between launches would cost a fault, two changes of
/// protection and two copies each time. One work-item touches it once, so the bus is fast enough.
/// Not thread-safe. Addresses are the mirror's.
class result_windows {
public:
  /// Gives the device's address for a page of the host's, or null.
  using exposer = std::function<std::unique_ptr<allocation>(std::byte* page, std::size_t bytes)>;

  explicit result_windows(exposer expose) : expose_(std::move(expose)) {}

  /// Where a kernel finds the host's bytes, which are at `file_offset` of `file`. Null if they
  /// should move instead. The kernel may write to them until `pending` expires.
  std::byte* open(const std::byte* start, std::size_t bytes, int file, std::size_t file_offset,
                  std::weak_ptr<void> pending);
  /// These pages are about to move to the device. True if a kernel may still be writing to one.
  bool close(const std::byte* first, const std::byte* end);
  /// They belong to a new allocation, which may be used in another way.
  void forgive(const std::byte* first, const std::byte* end);
  void remove(const std::byte* first, const std::byte* end);

private:
  struct unmapper {
    void operator()(std::byte* page) const;
  };
  struct window {
    /// Apart from the mirror's own two, since a driver refuses a copy that is only partly pinned.
    std::unique_ptr<std::byte, unmapper> mapping;
    std::unique_ptr<allocation> exposed;
    std::vector<std::weak_ptr<void>> writers;
    /// The device has needed the page after a reduction, and had to wait for that.
    bool is_shunned = false;
  };

  auto within(const std::byte* first, const std::byte* end);

  exposer expose_;
  std::map<const std::byte*, window> windows_;
};

} // namespace kiln::runtime
