// A kernel under test as a file, and what all that run one agree on: its launch, input and output.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace differential {

inline constexpr std::size_t most_items = 1024;
inline constexpr std::size_t input_words = 16 * most_items;
inline constexpr std::size_t local_words = 2 * most_items;
/// The words before this one have one defined value on every device.
inline constexpr std::size_t portable_words = 60 * most_items;
/// The rest are a device's own, such as a NaN's sign, but the same in each variant of the kernel.
inline constexpr std::size_t output_words = portable_words + most_items;

/// The scalar arguments, which the JIT may fold.
struct scalars {
  int n;
  int m;
  float a;
  float b;
  double c;
};

struct kernel {
  int dimensions;
  /// By axis, fastest first. The local size is all zero for a range kernel.
  std::array<std::size_t, 3> global_size;
  std::array<std::size_t, 3> local_size;
  scalars arguments;
  /// Defines `generated`, a `kernel_function`.
  std::string source;

  bool has_groups() const { return local_size[0] != 0; }
};

using kernel_function = void(const unsigned* in, unsigned* out, unsigned* shared, int n, int m,
                             float a, float b, double c);

/// The first line of the file is a comment that gives the launch.
void write_kernel(const std::string& path, const kernel& made);
kernel read_kernel(const std::string& path);

std::vector<unsigned> make_input();

/// Prints "PATH VARIANT PORTABLE-HASH OWN-HASH".
void print_result(const std::string& path, const std::string& variant,
                  std::span<const unsigned> output);

} // namespace differential
