// Enqueues copies and fills on one of the driver's streams.
#include "cuda/transfers.hpp"

namespace kiln::cuda {
namespace {

using runtime::byte_box;

constexpr std::size_t word = 4;
/// A pattern of more words is copied from the host, since each word takes a call.
constexpr std::size_t most_pattern_words = 8;
/// Writing every n-th word is slow, so past this a fill doubles what it has.
constexpr std::size_t most_strided_bytes = std::size_t{1} << 20;

/// The distance between a box's runs of `width` bytes, or zero if it is not always the same.
std::size_t pitch_of(const byte_box& box, std::size_t width) {
  if (box.rows * box.slices == 1) {
    return width;
  }
  const bool is_even = box.slices == 1 || box.slice_pitch == box.rows * box.row_pitch;
  return box.run_bytes == width && is_even && box.row_pitch <= INT32_MAX ? box.row_pitch : 0;
}

rectangle_copy::side side_of(const byte_box& box, std::size_t width, bool is_on_host) {
  return {.type = is_on_host ? memory_type::host : memory_type::device,
          .host = is_on_host ? box.start : nullptr,
          .device = is_on_host ? nullptr : box.start,
          .pitch = pitch_of(box, width)};
}

unsigned word_at(std::string_view pattern, std::size_t offset) {
  unsigned value = 0;
  std::memcpy(&value, pattern.data() + offset, word);
  return value;
}

/// Returns how many bytes it has filled, which is at least one pattern.
std::size_t fill_start(stream_handle stream, std::byte* start, std::size_t bytes,
                       std::string_view pattern) {
  const std::size_t size = pattern.size();
  if (pattern.find_first_not_of(pattern[0]) == std::string_view::npos) {
    KILN_CU(cuMemsetD8Async, start, pattern[0], bytes, stream);
    return bytes;
  }
  if (size % word != 0 || size > most_pattern_words * word ||
      reinterpret_cast<std::uintptr_t>(start) % word != 0) {
    KILN_CU(cuMemcpyAsync, start, pattern.data(), size, stream);
    return size;
  }
  if (size == word) {
    KILN_CU(cuMemsetD32Async, start, word_at(pattern, 0), bytes / word, stream);
    return bytes;
  }
  const std::size_t count = std::min(bytes, most_strided_bytes) / size;
  for (std::size_t offset = 0; offset < size; offset += word) {
    KILN_CU(cuMemsetD2D32Async, start + offset, size, word_at(pattern, offset), 1, count, stream);
  }
  return count * size;
}

} // namespace

void enqueue(cuda_device& owner, stream_handle stream, const runtime::copy_operation& copy) {
  const std::size_t width = std::min(copy.destination.run_bytes, copy.source.run_bytes);
  const rectangle_copy rows{side_of(copy.source, width, copy.is_source_on_host),
                            side_of(copy.destination, width, copy.is_destination_on_host), width,
                            copy.bytes / width};
  if (rows.height > 1 && copy.bytes % width == 0 && rows.source.pitch != 0 &&
      rows.destination.pitch != 0) {
    // Inside a GPU the driver may refuse a pitch that it did not choose.
    if (const status code = driver.cuMemcpy2DAsync(&rows, stream); code != status::invalid_value) {
      check("cuMemcpy2DAsync", code);
      return;
    }
  }
  runtime::for_each_run(copy.destination, copy.source, 0, copy.bytes,
                        [&](void* to, const void* from, std::size_t bytes) {
                          owner.start_copy(stream, to, from, bytes);
                        });
}

void enqueue(stream_handle stream, const runtime::fill_operation& fill) {
  runtime::for_each_run(
      fill.destination, fill.destination, 0, fill.bytes,
      [&](std::byte* start, void*, std::size_t bytes) {
        for (auto done = fill_start(stream, start, bytes, fill.pattern); done < bytes; done *= 2) {
          KILN_CU(cuMemcpyAsync, start + done, start, std::min(done, bytes - done), stream);
        }
      });
}

} // namespace kiln::cuda
