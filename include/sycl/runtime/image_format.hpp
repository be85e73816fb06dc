// Pixel formats and samplers, and the library's functions that read and write pixels on the host.
#pragma once

#include <sycl/detail/config.hpp>

#include <array>
#include <cstddef>

namespace sycl {

enum class image_format {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm
};

enum class image_target { device, host_task };

enum class addressing_mode { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode { nearest, linear };
enum class coordinate_normalization_mode { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

namespace detail {

/// Red, green, blue and alpha. A double holds every channel type exactly.
using pixel = std::array<double, 4>;
/// x, y and z. Those that the image does not have are zero.
using image_point = std::array<double, 3>;

struct KILN_API image_layout {
  /// `pitch` holds the bytes of a row and of a slice, or is null for an image with no gaps.
  image_layout(image_format pixels, int rank, const std::size_t* sizes, const std::size_t* pitch);

  std::size_t size() const noexcept { return extent[0] * extent[1] * extent[2]; }
  std::size_t byte_size() const noexcept { return strides[dimensions]; }

  /// Outside the image every channel reads as zero, and a write does nothing.
  pixel read(const std::byte* data, const image_point& point) const noexcept;
  void write(std::byte* data, const image_point& point, const pixel& color) const noexcept;
  pixel sample(const std::byte* data, const image_point& point) const noexcept;

  image_format format;
  int dimensions;
  std::array<std::size_t, 3> extent{1, 1, 1};
  std::array<std::size_t, 4> strides{}; ///< In bytes: of a pixel, a row, a slice and the whole.
  image_sampler sampler{};
};

[[noreturn]] KILN_API void refuse_device_image();

} // namespace detail
} // namespace sycl
