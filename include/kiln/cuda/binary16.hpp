// The storage of CUDA's `half`, which needs no aspect::fp16 of a CPU's driver.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <kiln/cuda/conversions.hpp>

namespace kiln_cuda {

/// Rounds `value` / 2^`shift` to nearest even.
constexpr unsigned shift_rounded(unsigned value, unsigned shift) {
  return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

/// `nearest` is inexact if `excess` is not zero. It then gives way to its odd neighbour, so that
/// rounding again to fewer bits is right.
constexpr float rounded_to_odd(float nearest, int excess) {
  const auto bits = __builtin_bit_cast(unsigned, directed<rounding::rz>(nearest, excess));
  return __builtin_bit_cast(float, bits | (excess != 0));
}

class binary16 {
public:
  binary16() = default;
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr binary16(T number) {
    // Every integer that a half can be near is exact in a float.
    const auto nearest = static_cast<float>(number);
    bits_ = encode(std::is_same_v<T, double>
                       ? rounded_to_odd(nearest, (nearest > number) - (nearest < number))
                       : nearest);
  }

  constexpr operator float() const {
    if (has_instructions()) {
      return __builtin_bit_cast(_Float16, bits_);
    }
    const unsigned size = bits_ & 0x7fffU;
    const unsigned wide = size < smallest_normal ? __builtin_bit_cast(unsigned, size * 0x1p-24F)
                          : size < infinity      ? (size << extra_bits) + extra_bias
                                                 : (size << extra_bits) + 2 * extra_bias;
    return __builtin_bit_cast(float, wide | (bits_ & 0x8000U) << 16);
  }

private:
  static constexpr unsigned smallest_normal = 0x400;
  static constexpr unsigned infinity = 0x7c00;
  // What a float has more.
  static constexpr unsigned extra_bits = 13;
  static constexpr unsigned extra_bias = (127 - 15) << 23;

  static constexpr bool has_instructions() {
    return !__builtin_is_constant_evaluated() && !__kiln_device_is_cpu();
  }

  static constexpr unsigned short encode(float x) {
    if (has_instructions()) {
      return __builtin_bit_cast(unsigned short, static_cast<_Float16>(x));
    }
    const auto wide = __builtin_bit_cast(unsigned, x);
    const unsigned size = wide & 0x7fffffffU;
    if (size > 0x7f800000U) {
      return 0x7fff;
    }
    const unsigned shift = 126 - (size >> 23);
    const unsigned narrow =
        size < (smallest_normal << extra_bits) + extra_bias
            ? shift_rounded((size & 0x7fffffU) | 0x800000U, shift < 25 ? shift : 25)
            : shift_rounded(size - extra_bias, extra_bits);
    return (narrow < infinity ? narrow : infinity) | (wide >> 16 & 0x8000U);
  }

  unsigned short bits_;
};

} // namespace kiln_cuda
