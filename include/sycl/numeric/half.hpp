// The 16-bit floating-point type, with its limits and its hash.
#pragma once

#include <cstddef>
#include <limits>
#include <type_traits>
#include <typeindex> // The lightest header that declares std::hash.

namespace sycl {

/// Mixes with other arithmetic types as a built-in type of its rank would: `half + int` is a half
/// and `half + float` is a float.
class half {
  template <typename T>
  using if_number = std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16>, int>;
  template <typename T>
  using common = std::conditional_t<std::is_floating_point_v<T>, T, half>;

public:
  half() = default;
  template <typename T, if_number<T> = 0>
  constexpr half(T value) noexcept : value_(static_cast<_Float16>(value)) {}

  constexpr operator float() const noexcept { return value_; }

  constexpr half operator+() const noexcept { return *this; }
  constexpr half operator-() const noexcept { return static_cast<_Float16>(-value_); }
  constexpr half& operator++() noexcept { return *this += 1; }
  constexpr half& operator--() noexcept { return *this -= 1; }
  constexpr half operator++(int) noexcept {
    const half old = *this;
    ++*this;
    return old;
  }
  constexpr half operator--(int) noexcept {
    const half old = *this;
    --*this;
    return old;
  }

  // Comparisons need no operators: the conversion to float is exact.
#define KILN_HALF_OPERATOR(op)                                                                     \
  friend constexpr half operator op(half x, half y) noexcept {                                     \
    return static_cast<_Float16>(x.value_ op y.value_);                                            \
  }                                                                                                \
  template <typename T, if_number<T> = 0>                                                          \
  friend constexpr common<T> operator op(half x, T y) noexcept {                                   \
    return static_cast<common<T>>(x) op static_cast<common<T>>(y);                                 \
  }                                                                                                \
  template <typename T, if_number<T> = 0>                                                          \
  friend constexpr common<T> operator op(T x, half y) noexcept {                                   \
    return static_cast<common<T>>(x) op static_cast<common<T>>(y);                                 \
  }                                                                                                \
  constexpr half& operator op##=(half y) noexcept { return *this = *this op y; }                   \
  template <typename T, if_number<T> = 0>                                                          \
  constexpr half& operator op##=(T y) noexcept {                                                   \
    return *this = *this op y;                                                                     \
  }
  KILN_HALF_OPERATOR(+)
  KILN_HALF_OPERATOR(-)
  KILN_HALF_OPERATOR(*)
  KILN_HALF_OPERATOR(/)
#undef KILN_HALF_OPERATOR

  template <typename Stream, typename = typename Stream::traits_type>
  friend Stream& operator>>(Stream& stream, half& x) {
    if (double value = 0; stream >> value) {
      x = value;
    }
    return stream;
  }

private:
  _Float16 value_;
};

namespace detail {

template <typename T>
inline constexpr bool is_floating = std::is_floating_point_v<T> || std::is_same_v<T, half>;

} // namespace detail
} // namespace sycl

template <>
class std::numeric_limits<sycl::half> : public std::numeric_limits<float> {
public:
  static constexpr int digits = 11;
  static constexpr int digits10 = 3;
  static constexpr int max_digits10 = 5;
  static constexpr int min_exponent = -13;
  static constexpr int min_exponent10 = -4;
  static constexpr int max_exponent = 16;
  static constexpr int max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return 0x1p-14F; }
  static constexpr sycl::half max() noexcept { return 65504; }
  static constexpr sycl::half lowest() noexcept { return -65504; }
  static constexpr sycl::half epsilon() noexcept { return 0x1p-10F; }
  static constexpr sycl::half round_error() noexcept { return 0.5F; }
  static constexpr sycl::half denorm_min() noexcept { return 0x1p-24F; }
  static constexpr sycl::half infinity() noexcept { return __builtin_inff16(); }
  static constexpr sycl::half quiet_NaN() noexcept { return __builtin_nanf16(""); }
  static constexpr sycl::half signaling_NaN() noexcept { return __builtin_nansf16(""); }
};

template <>
struct std::hash<sycl::half> {
  std::size_t operator()(sycl::half x) const noexcept {
    return x == 0 ? 0 : __builtin_bit_cast(unsigned short, x);
  }
};
