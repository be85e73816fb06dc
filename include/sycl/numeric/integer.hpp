// The integer functions.
#pragma once

#include <sycl/numeric/elementwise.hpp>

#include <limits>

namespace sycl {
namespace detail {

/// `T`, if it is an integer type and all the others are the same.
template <typename T, typename... Others>
using same_integer = std::enable_if_t<
    std::is_integral_v<T> && !std::is_same_v<T, bool> && (std::is_same_v<T, Others> && ...), T>;

template <typename T, typename... Others>
using same_int32 = std::enable_if_t<sizeof(T) == 4, same_integer<T, Others...>>;

template <typename T>
inline constexpr int bit_count = 8 * sizeof(T);

/// Twice as wide as `T` and signed like it.
template <typename T>
using doubled = std::conditional_t<std::is_signed_v<T>, signed_of_size<2 * sizeof(T)>,
                                   std::make_unsigned_t<signed_of_size<2 * sizeof(T)>>>;

/// Arithmetic in this type wraps where `T`'s would overflow.
template <typename T>
using wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <typename T>
constexpr T limit_towards(bool negative) {
  return negative ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <typename T>
constexpr T wrapping_mad(T x, T y, T z) {
  return static_cast<T>(wrapping<T>(x) * wrapping<T>(y) + wrapping<T>(z));
}

} // namespace detail

// As in the specification, each parameter has a type of its own. That also makes `std::min` and its
// kin the better match where both are visible.
#define KILN_INTEGER_1(name)                                                                       \
  template <typename T>                                                                            \
  detail::same_integer<T> name(T x)
#define KILN_INTEGER_2(name)                                                                       \
  template <typename T, typename U>                                                                \
  detail::same_integer<T, U> name(T x, U y)
#define KILN_INTEGER_3(name)                                                                       \
  template <typename T, typename U, typename W>                                                    \
  detail::same_integer<T, U, W> name(T x, U y, W z)

KILN_INTEGER_2(max) { return x < y ? y : x; }
KILN_INTEGER_2(min) { return y < x ? y : x; }
KILN_INTEGER_3(clamp) { return sycl::min(sycl::max(x, y), z); }

KILN_INTEGER_2(abs_diff) {
  return static_cast<T>(detail::wrapping<T>(sycl::max(x, y)) -
                        detail::wrapping<T>(sycl::min(x, y)));
}
KILN_INTEGER_1(abs) { return x < T{0} ? static_cast<T>(-detail::wrapping<T>(x)) : x; }

KILN_INTEGER_2(add_sat) {
  T sum{};
  return __builtin_add_overflow(x, y, &sum) ? detail::limit_towards<T>(y < T{0}) : sum;
}
KILN_INTEGER_2(sub_sat) {
  T difference{};
  return __builtin_sub_overflow(x, y, &difference) ? detail::limit_towards<T>(y > T{0})
                                                   : difference;
}
KILN_INTEGER_2(hadd) { return static_cast<T>((x & y) + ((x ^ y) >> 1)); }
KILN_INTEGER_2(rhadd) { return static_cast<T>((x | y) - ((x ^ y) >> 1)); }

KILN_INTEGER_1(clz) {
  return static_cast<T>(__builtin_clzg(detail::bits_of<T>(x), detail::bit_count<T>));
}
KILN_INTEGER_1(ctz) {
  return static_cast<T>(__builtin_ctzg(detail::bits_of<T>(x), detail::bit_count<T>));
}
KILN_INTEGER_1(popcount) { return static_cast<T>(__builtin_popcountg(detail::bits_of<T>(x))); }

KILN_INTEGER_2(rotate) {
  constexpr unsigned mask = detail::bit_count<T> - 1;
  const detail::wrapping<T> bits = detail::bits_of<T>(x);
  const auto count = static_cast<unsigned>(detail::bits_of<T>(y));
  return static_cast<T>(bits << (count & mask) | bits >> (-count & mask));
}

KILN_INTEGER_2(mul_hi) {
  if constexpr (sizeof(T) < 8) {
    return static_cast<T>(detail::doubled<T>(x) * detail::doubled<T>(y) >> detail::bit_count<T>);
  } else {
    // By halves, since neither SPIR-V nor a vector unit has 128-bit integers.
    constexpr T low = 0xffffffff;
    const T carry = static_cast<T>(std::uint64_t(x & low) * std::uint64_t(y & low) >> 32);
    const T first = (x >> 32) * (y & low) + carry;
    const T second = (x & low) * (y >> 32) + (first & low);
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
  }
}
KILN_INTEGER_3(mad_hi) { return detail::wrapping_mad(sycl::mul_hi(x, y), T{1}, z); }

KILN_INTEGER_3(mad_sat) {
  const auto extension = [](T value) { return static_cast<T>(value < T{0} ? -1 : 0); };
  const T low = detail::wrapping_mad(x, y, z);
  const bool carry = detail::bits_of<T>(low) < detail::bits_of<T>(z);
  const T high = sycl::mad_hi(x, y, static_cast<T>(extension(z) + carry));
  return high == extension(low) ? low : detail::limit_towards<T>(high < T{0});
}

#undef KILN_INTEGER_1
#undef KILN_INTEGER_2
#undef KILN_INTEGER_3

template <typename T, typename U>
detail::same_int32<T, U> mul24(T x, U y) {
  return detail::wrapping_mad(x, y, T{0});
}

template <typename T, typename U, typename W>
detail::same_int32<T, U, W> mad24(T x, U y, W z) {
  return detail::wrapping_mad(x, y, z);
}

template <
    typename High, typename Low,
    std::enable_if_t<sizeof(High) <= 4 && std::is_same_v<Low, detail::bits_of<High>>, int> = 0>
detail::doubled<detail::same_integer<High>> upsample(High hi, Low lo) {
  return static_cast<detail::doubled<High>>(std::uint64_t(hi) << detail::bit_count<High> | lo);
}

// common.hpp extends abs, max, min and clamp, once their floating-point overloads are there too.
KILN_ELEMENTWISE(abs_diff)
KILN_ELEMENTWISE(add_sat)
KILN_ELEMENTWISE(clz)
KILN_ELEMENTWISE(ctz)
KILN_ELEMENTWISE(hadd)
KILN_ELEMENTWISE(mad24)
KILN_ELEMENTWISE(mad_hi)
KILN_ELEMENTWISE(mad_sat)
KILN_ELEMENTWISE(mul24)
KILN_ELEMENTWISE(mul_hi)
KILN_ELEMENTWISE(popcount)
KILN_ELEMENTWISE(rhadd)
KILN_ELEMENTWISE(rotate)
KILN_ELEMENTWISE(sub_sat)
KILN_ELEMENTWISE(upsample)

} // namespace sycl
