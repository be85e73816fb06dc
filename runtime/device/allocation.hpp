// A block of a device's memory, or of the host's.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::runtime {

enum class memory_kind : std::uint8_t { host, device, shared };

/// Added to every allocation that kernels point into, so that a pointer at or a little past the end
/// of one is never taken for a pointer into another.
inline constexpr std::size_t allocation_gap = 256;

/// Memory that is freed with this object. No command may be using it then.
class allocation {
public:
  explicit allocation(void* start) : data(static_cast<std::byte*>(start)) {}
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;
  virtual ~allocation() = default;

  /// Whether the bytes are in the host's memory, wherever kernels use them from.
  virtual bool is_on_host() const { return true; }

  std::byte* const data;
};

} // namespace kiln::runtime
