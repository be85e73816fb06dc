// Reads, writes and samples the pixels of images on the host, by OpenCL's rules.
#include "base/error.hpp"

#include <sycl/runtime/image_format.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

namespace sycl::detail {
namespace {

using kiln::fail;

/// Calls `visit(Channel{}, scale)`, where a stored `scale` stands for one.
template <typename Visit>
auto with_channel(image_format format, Visit visit) {
  switch (format) {
  case image_format::r8g8b8a8_unorm:
  case image_format::b8g8r8a8_unorm:
    return visit(std::uint8_t{}, UINT8_MAX);
  case image_format::r16g16b16a16_unorm:
    return visit(std::uint16_t{}, UINT16_MAX);
  case image_format::r8g8b8a8_sint:
    return visit(std::int8_t{}, 1);
  case image_format::r16g16b16a16_sint:
    return visit(std::int16_t{}, 1);
  case image_format::r32b32g32a32_sint:
    return visit(std::int32_t{}, 1);
  case image_format::r8g8b8a8_uint:
    return visit(std::uint8_t{}, 1);
  case image_format::r16g16b16a16_uint:
    return visit(std::uint16_t{}, 1);
  case image_format::r32b32g32a32_uint:
    return visit(std::uint32_t{}, 1);
  case image_format::r16b16g16a16_sfloat:
    return visit(_Float16{}, 1);
  default:
    return visit(float{}, 1);
  }
}

/// Its own inverse.
pixel in_stored_order(image_format format, pixel color) {
  if (format == image_format::b8g8r8a8_unorm) {
    std::swap(color[0], color[2]);
  }
  return color;
}

std::optional<std::size_t> offset_of(const image_layout& image, const image_point& point) {
  std::size_t offset = 0;
  for (int d = 0; d < image.dimensions; ++d) {
    if (!(point[d] >= 0 && point[d] < static_cast<double>(image.extent[d]))) {
      return std::nullopt;
    }
    offset += static_cast<std::size_t>(point[d]) * image.strides[d];
  }
  return offset;
}

/// The pixel that stands for a whole-numbered index, which may lie outside `size`.
double address(double index, double size, addressing_mode mode) {
  switch (mode) {
  case addressing_mode::repeat:
    return index - size * std::floor(index / size);
  case addressing_mode::mirrored_repeat: {
    const double folded = address(index, 2 * size, addressing_mode::repeat);
    return folded < size ? folded : 2 * size - 1 - folded;
  }
  case addressing_mode::clamp:
    return index;
  default:
    return std::max(std::min(index, size - 1), 0.0);
  }
}

} // namespace

image_layout::image_layout(image_format pixels, int rank, const std::size_t* sizes,
                           const std::size_t* pitch)
    : format(pixels), dimensions(rank) {
  strides[0] = with_channel(format, [](auto channel, int) { return 4 * sizeof channel; });
  for (int d = 0; d < rank; ++d) {
    extent[d] = sizes[d];
    if (__builtin_mul_overflow(strides[d], sizes[d], &strides[d + 1])) {
      fail(errc::memory_allocation, "the image's range is too large for any memory");
    }
    if (pitch != nullptr && d + 1 < rank && pitch[d] != 0) {
      if (pitch[d] < strides[d + 1]) {
        fail(errc::invalid, "an image's pitch of ", pitch[d], " bytes cannot hold ",
             strides[d + 1]);
      }
      strides[d + 1] = pitch[d];
    }
  }
}

pixel image_layout::read(const std::byte* data, const image_point& point) const noexcept {
  pixel color{};
  if (const auto offset = offset_of(*this, point)) {
    with_channel(format, [&](auto channel, double scale) {
      for (std::size_t i = 0; i < color.size(); ++i) {
        std::memcpy(&channel, data + *offset + i * sizeof channel, sizeof channel);
        color[i] = static_cast<double>(channel) / scale;
      }
    });
  }
  return in_stored_order(format, color);
}

void image_layout::write(std::byte* data, const image_point& point,
                         const pixel& color) const noexcept {
  const auto offset = offset_of(*this, point);
  if (!offset) {
    return;
  }
  std::byte* next = data + *offset;
  with_channel(format, [&]<typename Channel>(Channel channel, double scale) {
    for (double value : in_stored_order(format, color)) {
      if constexpr (std::is_integral_v<Channel>) {
        using limits = std::numeric_limits<Channel>;
        value = std::isnan(value) ? 0 : std::nearbyint(value * scale);
        value = std::clamp<double>(value, limits::min(), limits::max());
      }
      channel = static_cast<Channel>(value);
      std::memcpy(next, &channel, sizeof channel);
      next += sizeof channel;
    }
  });
}

pixel image_layout::sample(const std::byte* data, const image_point& point) const noexcept {
  const bool is_linear = sampler.filtering == filtering_mode::linear;
  const bool is_normalized = sampler.coordinate == coordinate_normalization_mode::normalized;
  pixel sum{};
  for (int corner = 0; corner < (is_linear ? 1 << dimensions : 1); ++corner) {
    image_point source{};
    double weight = 1;
    for (int d = 0; d < dimensions; ++d) {
      const auto size = static_cast<double>(extent[d]);
      const double position = point[d] * (is_normalized ? size : 1) - (is_linear ? 0.5 : 0);
      const double below = std::floor(position);
      const bool is_above = (corner >> d & 1) != 0;
      source[d] = address(is_above ? below + 1 : below, size, sampler.addressing);
      weight *= !is_linear ? 1 : is_above ? position - below : 1 - (position - below);
    }
    const pixel color = read(data, source);
    for (std::size_t i = 0; i < sum.size() && weight != 0; ++i) {
      sum[i] += weight * color[i];
    }
  }
  return sum;
}

void refuse_device_image() {
  fail(errc::feature_not_supported, "no device of Kiln's has aspect::image, so images can be used "
                                    "only on the host and in host tasks");
}

} // namespace sycl::detail
