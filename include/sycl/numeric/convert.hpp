// Converts one number to another type under a rounding mode.
#pragma once

#include <sycl/numeric/elementwise.hpp>
#include <sycl/numeric/half.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

template <typename T>
using at_least_float = std::conditional_t<is_floating<T> && sizeof(T) < sizeof(float), float, T>;

/// The sign of `rounded - exact`, where `rounded` is the nearest floating-point number.
template <typename To, typename From>
int rounding_direction(To rounded, From exact) {
  const at_least_float<To> value = rounded;
  if constexpr (std::is_integral_v<From>) {
    // Rounding may have left the integer's range, where converting back is undefined.
    constexpr From top_bit = From{1} << (std::numeric_limits<From>::digits - 1);
    constexpr auto limit = top_bit * at_least_float<To>{2};
    if (value >= limit || value < -limit) {
      return value > 0 ? 1 : -1;
    }
  }
  const auto back = static_cast<From>(value);
  return (back > exact) - (back < exact);
}

/// `automatic` rounds to nearest even, also from floating point to an integer: the conformance
/// suite takes the default from the type converted, where OpenCL takes it from the result's.
template <typename To, rounding_mode Mode, typename From>
To convert(From x) {
  constexpr bool is_directed = Mode != rounding_mode::automatic && Mode != rounding_mode::rte;
  if constexpr (std::is_enum_v<From>) {
    return detail::convert<To, Mode>(static_cast<std::underlying_type_t<From>>(x));
  } else if constexpr (std::is_enum_v<To>) {
    return static_cast<To>(detail::convert<std::underlying_type_t<To>, Mode>(x));
  } else if constexpr (std::is_class_v<From> && std::is_class_v<To> && !std::is_same_v<From, To>) {
    return detail::convert<To, Mode>(static_cast<float>(x)); // Between half and bfloat16.
  } else if constexpr (is_floating<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    const at_least_float<From> value = x;
    return static_cast<To>(Mode == rounding_mode::rtz   ? value
                           : Mode == rounding_mode::rtp ? __builtin_elementwise_ceil(value)
                           : Mode == rounding_mode::rtn ? __builtin_elementwise_floor(value)
                                                        : __builtin_elementwise_rint(value));
  } else if constexpr (is_floating<To> && is_directed &&
                       std::numeric_limits<From>::digits > std::numeric_limits<To>::digits) {
    const To nearest = static_cast<To>(x);
    const int direction = detail::rounding_direction(nearest, x);
    const int outwards = x < 0 ? -1 : 1;
    const int forbidden = Mode == rounding_mode::rtz   ? outwards
                          : Mode == rounding_mode::rtp ? -1
                                                       : 1;
    const int step = direction == forbidden ? -direction * outwards : 0;
    return __builtin_bit_cast(
        To, static_cast<bits_of<To>>(__builtin_bit_cast(bits_of<To>, nearest) + step));
  } else {
    return static_cast<To>(x);
  }
}

} // namespace detail
} // namespace sycl
