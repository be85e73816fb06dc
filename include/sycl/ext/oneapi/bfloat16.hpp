// sycl_ext_oneapi_bfloat16: the upper half of a float.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/numeric/elementwise.hpp>
#include <sycl/numeric/half.hpp>

namespace sycl::ext::oneapi {

/// Holds an integer and computes in float, so every device has it.
class bfloat16 {
  template <typename T>
  using if_number = std::enable_if_t<std::is_convertible_v<const T&, float> &&
                                         !sycl::detail::is_array<T> && !std::is_same_v<T, bfloat16>,
                                     int>;

public:
  bfloat16() = default;
  constexpr bfloat16(const float& value) noexcept : bits_(rounded(value)) {}
  constexpr bfloat16(const half& value) noexcept : bits_(rounded(value)) {}

  constexpr operator float() const noexcept {
    return __builtin_bit_cast(float, static_cast<std::uint32_t>(bits_) << 16U);
  }
  constexpr operator half() const noexcept { return operator float(); }
  explicit constexpr operator bool() const noexcept { return (bits_ & 0x7fffU) != 0; }

  friend constexpr bfloat16 operator+(const bfloat16& x) noexcept { return x; }
  friend constexpr bfloat16 operator-(bfloat16 x) noexcept {
    x.bits_ ^= 0x8000U;
    return x;
  }
  friend constexpr bfloat16& operator++(bfloat16& x) noexcept { return x = x + 1.0F; }
  friend constexpr bfloat16& operator--(bfloat16& x) noexcept { return x = x - 1.0F; }
  friend constexpr bfloat16 operator++(bfloat16& x, int) noexcept {
    const bfloat16 old = x;
    ++x;
    return old;
  }
  friend constexpr bfloat16 operator--(bfloat16& x, int) noexcept {
    const bfloat16 old = x;
    --x;
    return old;
  }

#define KILN_BFLOAT16_OPERATOR(Result, op)                                                         \
  friend constexpr Result operator op(const bfloat16& x, const bfloat16& y) noexcept {             \
    return static_cast<float>(x) op static_cast<float>(y);                                         \
  }                                                                                                \
  template <typename T, if_number<T> = 0>                                                          \
  friend constexpr Result operator op(const bfloat16& x, const T& y) {                             \
    return static_cast<float>(x) op static_cast<float>(y);                                         \
  }                                                                                                \
  template <typename T, if_number<T> = 0>                                                          \
  friend constexpr Result operator op(const T& x, const bfloat16& y) {                             \
    return static_cast<float>(x) op static_cast<float>(y);                                         \
  }
#define KILN_BFLOAT16_ARITHMETIC(op)                                                               \
  KILN_BFLOAT16_OPERATOR(bfloat16, op)                                                             \
  friend constexpr bfloat16& operator op##=(bfloat16 & x, const bfloat16 & y) noexcept {           \
    return x = x op y;                                                                             \
  }
  KILN_BFLOAT16_ARITHMETIC(+)
  KILN_BFLOAT16_ARITHMETIC(-)
  KILN_BFLOAT16_ARITHMETIC(*)
  KILN_BFLOAT16_ARITHMETIC(/)
  KILN_BFLOAT16_OPERATOR(bool, ==)
  KILN_BFLOAT16_OPERATOR(bool, !=)
  KILN_BFLOAT16_OPERATOR(bool, <)
  KILN_BFLOAT16_OPERATOR(bool, >)
  KILN_BFLOAT16_OPERATOR(bool, <=)
  KILN_BFLOAT16_OPERATOR(bool, >=)
#undef KILN_BFLOAT16_ARITHMETIC
#undef KILN_BFLOAT16_OPERATOR

  template <typename Stream, typename = typename Stream::traits_type>
  friend Stream& operator>>(Stream& stream, bfloat16& x) {
    if (float value = 0; stream >> value) {
      x = value;
    }
    return stream;
  }

private:
  /// To nearest even. A NaN is made quiet, because its payload may lie in the lower half.
  static constexpr std::uint16_t rounded(float value) noexcept {
    const auto bits = __builtin_bit_cast(std::uint32_t, value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>(
        (is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U);
  }

  std::uint16_t bits_;
};

namespace experimental {
using oneapi::bfloat16;
}

} // namespace sycl::ext::oneapi

template <>
inline constexpr bool sycl::detail::is_floating<sycl::ext::oneapi::bfloat16> = true;

template <>
class std::numeric_limits<sycl::ext::oneapi::bfloat16> : public std::numeric_limits<float> {
  using type = sycl::ext::oneapi::bfloat16;

public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits = 8;
  static constexpr int digits10 = 2;
  static constexpr int max_digits10 = 4;

  static constexpr type min() noexcept { return 0x1p-126F; }
  static constexpr type max() noexcept { return 0x1.fep127F; }
  static constexpr type lowest() noexcept { return -0x1.fep127F; }
  static constexpr type epsilon() noexcept { return 0x1p-7F; }
  static constexpr type round_error() noexcept { return 0.5F; }
  static constexpr type denorm_min() noexcept { return 0x1p-133F; }
  static constexpr type infinity() noexcept { return from_bits(0x7f80); }
  static constexpr type quiet_NaN() noexcept { return from_bits(0x7fc0); }
  static constexpr type signaling_NaN() noexcept { return from_bits(0x7fa0); }

private:
  static constexpr type from_bits(std::uint16_t bits) { return __builtin_bit_cast(type, bits); }
};

template <>
struct std::hash<sycl::ext::oneapi::bfloat16> {
  std::size_t operator()(sycl::ext::oneapi::bfloat16 x) const noexcept {
    return x ? __builtin_bit_cast(unsigned short, x) : 0;
  }
};
