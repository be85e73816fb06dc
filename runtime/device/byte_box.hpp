// The bytes of a box inside an array, and how to walk them in contiguous runs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace kiln::runtime {

/// `rows * slices` runs of `run_bytes`, in linear order.
struct byte_box {
  std::byte* start = nullptr;
  std::size_t run_bytes = 0;
  std::size_t rows = 1;
  std::size_t row_pitch = 0;
  std::size_t slices = 1;
  std::size_t slice_pitch = 0;

  static byte_box contiguous(const void* start, std::size_t bytes) {
    return {static_cast<std::byte*>(const_cast<void*>(start)), bytes};
  }

  /// The last dimension varies fastest. Runs that touch are merged.
  using extent = std::array<std::size_t, 3>;
  static byte_box within(void* array_start, std::size_t element_size, const extent& array,
                         const extent& size, const extent& offset) {
    const std::size_t row = array[2] * element_size;
    const std::size_t slice = array[1] * row;
    std::byte* start = static_cast<std::byte*>(array_start) + offset[0] * slice + offset[1] * row +
                       offset[2] * element_size;
    if (size[2] != array[2]) {
      return {start, size[2] * element_size, size[1], row, size[0], slice};
    }
    if (size[1] != array[1]) {
      return {start, size[1] * row, size[0], slice};
    }
    return {start, size[0] * slice};
  }

  std::size_t bytes() const { return run_bytes * rows * slices; }

  /// The address of the byte at a linear position.
  std::byte* at(std::size_t position) const {
    const std::size_t run = position / run_bytes;
    return start + run / rows * slice_pitch + run % rows * row_pitch + position % run_bytes;
  }
};

/// Calls `visit(to, from, bytes)` for the linear positions [begin, end), in the longest pieces that
/// are contiguous in both boxes.
template <typename Visit>
void for_each_run(const byte_box& to, const byte_box& from, std::size_t begin, std::size_t end,
                  Visit visit) {
  while (begin < end) {
    const std::size_t bytes = std::min({end - begin, to.run_bytes - begin % to.run_bytes,
                                        from.run_bytes - begin % from.run_bytes});
    visit(to.at(begin), from.at(begin), bytes);
    begin += bytes;
  }
}

} // namespace kiln::runtime
