// Makes a random kernel from a seed. Each has one defined result on every device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace differential {

inline constexpr std::size_t most_items = 1024;
inline constexpr std::size_t input_words = 16 * most_items;
inline constexpr std::size_t output_words = 40 * most_items;
inline constexpr std::size_t local_words = 2 * most_items;

struct kernel {
  /// Defines `void generated(const unsigned* in, unsigned* out, unsigned* shared, int n, int m)`.
  std::string source;
  int dimensions;
  /// By axis, fastest first. The local size is all zero for a range kernel.
  std::array<std::size_t, 3> global_size;
  std::array<std::size_t, 3> local_size;
  int n;
  int m;
  /// Its result then depends on the device's sub-group size.
  bool uses_sub_groups;
};

kernel generate(std::uint64_t seed);

} // namespace differential
