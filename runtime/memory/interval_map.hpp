// A value for every byte of a range, stored once for each stretch of bytes that share it.
#pragma once

#include <cstddef>
#include <iterator>
#include <map>

namespace kiln::runtime {

template <typename Value>
class interval_map {
public:
  interval_map(std::size_t size, Value initial) : size_(size) {
    stretches_.emplace(0, std::move(initial));
  }

  /// Calls `visit(begin, end, value)` for stretches that together are exactly [begin, end).
  template <typename Visit>
  void for_each(std::size_t begin, std::size_t end, Visit visit) {
    const auto last = split(end);
    for (auto next = split(begin); next != last;) {
      auto& [start, value] = *next++;
      visit(start, next == stretches_.end() ? size_ : next->first, value);
    }
  }

  /// Makes [begin, end) one stretch, and returns its value for the caller to set.
  Value& merge(std::size_t begin, std::size_t end) {
    const auto last = split(end);
    const auto first = split(begin);
    stretches_.erase(std::next(first), last);
    return first->second;
  }

private:
  /// The stretch that starts at `position`.
  auto split(std::size_t position) {
    if (position >= size_) {
      return stretches_.end();
    }
    const auto holder = std::prev(stretches_.upper_bound(position));
    return holder->first == position ? holder : stretches_.emplace(position, holder->second).first;
  }

  std::size_t size_;
  std::map<std::size_t, Value> stretches_;
};

} // namespace kiln::runtime
