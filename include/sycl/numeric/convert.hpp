// Converts one number to another type under a rounding mode.
#pragma once

#include <sycl/numeric/elementwise.hpp>
#include <sycl/numeric/half.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

template <typename T>
using at_least_float = std::conditional_t<is_floating<T> && sizeof(T) < sizeof(float), float, T>;

/// Whether `rounded`, the nearest floating-point number, lies above `exact`, or else below it.
template <bool Above, typename To, typename From>
bool is_rounded_past(To rounded, From exact) {
  const at_least_float<To> value = rounded;
  if constexpr (std::is_integral_v<From>) {
    // Rounding may have left the integer's range, where converting back is undefined.
    constexpr From top_bit = From{1} << (std::numeric_limits<From>::digits - 1);
    constexpr auto limit = top_bit * at_least_float<To>{2};
    if (value >= limit) {
      return Above;
    }
    if (sizeof(To) < sizeof(float) && value < -limit) { // An infinity.
      return !Above;
    }
  }
  const auto back = static_cast<From>(value);
  return Above ? back > exact : back < exact;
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
    const bool is_above = detail::is_rounded_past<true>(nearest, x);
    const bool is_below = detail::is_rounded_past<false>(nearest, x);
    // The next bit pattern is further from zero.
    const bool grows = Mode == rounding_mode::rtp   ? is_below && x > 0
                       : Mode == rounding_mode::rtn ? is_above && x < 0
                                                    : false;
    const bool shrinks = (Mode != rounding_mode::rtp && is_above && x > 0) ||
                         (Mode != rounding_mode::rtn && is_below && x < 0);
    return __builtin_bit_cast(
        To, static_cast<bits_of<To>>(__builtin_bit_cast(bits_of<To>, nearest) + grows - shrinks));
  } else {
    return static_cast<To>(x);
  }
}

} // namespace detail
} // namespace sycl
