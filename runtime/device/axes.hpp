// Sizes by axis, where axis 0 varies fastest. SYCL's order is the reverse.
#pragma once

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace kiln::runtime {

using axes = std::array<std::uint64_t, 3>;

/// `values` is in SYCL's order. The axes that it does not reach are `unused`.
inline axes by_axis(std::span<const std::uint64_t> values, std::uint64_t unused) {
  axes result{unused, unused, unused};
  std::ranges::reverse_copy(values, result.begin());
  return result;
}

/// UINT64_MAX if it overflows.
inline std::uint64_t volume(const axes& extent) {
  std::uint64_t product = 0;
  const bool overflows = __builtin_mul_overflow(extent[0], extent[1], &product) ||
                         __builtin_mul_overflow(product, extent[2], &product);
  return overflows && extent[2] != 0 ? UINT64_MAX : product * (extent[2] != 0);
}

inline bool fits(const axes& extent, const axes& limit) {
  return extent[0] <= limit[0] && extent[1] <= limit[1] && extent[2] <= limit[2];
}

/// In SYCL's order, for example "{8, 64}".
inline std::string to_text(const axes& extent, std::size_t dimensions) {
  std::string text;
  while (dimensions-- > 0) {
    text += concat(text.empty() ? "{" : ", ", extent[dimensions]);
  }
  return text + "}";
}

} // namespace kiln::runtime
