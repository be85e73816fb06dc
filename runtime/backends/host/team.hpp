// The threads' shares of a range of independent units, from which any thread can take pieces.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace kiln::host {

/// Refers to a function of `(begin, end)`, without owning it.
class unit_function {
public:
  template <typename Function>
  unit_function(const Function& function)
      : function_(&function), call_([](const void* self, std::uint64_t begin, std::uint64_t end) {
          (*static_cast<const Function*>(self))(begin, end);
        }) {}

  void operator()(std::uint64_t begin, std::uint64_t end) const { call_(function_, begin, end); }

private:
  const void* function_;
  void (*call_)(const void*, std::uint64_t, std::uint64_t);
};

/// A thread takes `1 / divisor` of what is left of a share, and at least `least` units: long runs
/// at first, and short ones to even out the end.
struct piece_rule {
  std::uint64_t least;
  std::uint64_t divisor;
};

class team {
public:
  /// Each is on a cache line of its own.
  struct alignas(64) share {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  /// Divides [0, count) evenly among `shares`, which need not be initialised.
  team(std::span<share> shares, std::uint64_t count, unit_function work);

  /// Works until no unit is left to take, starting on the share `own`. Thread-safe.
  void take_part(std::size_t own, piece_rule pieces);
  /// Once every thread has left: the nanoseconds that they spent, together.
  std::uint64_t cost() const;

private:
  std::span<share> shares_;
  unit_function work_;
  std::atomic<std::uint64_t> cost_ = 0;
};

} // namespace kiln::host
