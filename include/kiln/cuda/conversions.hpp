// CUDA's conversions between numbers, in each rounding mode, and between numbers and their bits.
#pragma once

#include <limits>
#include <type_traits>

namespace kiln_cuda {

enum class rounding { rn, rz, ru, rd };

template <typename T>
using bits_of =
    std::conditional_t<sizeof(T) == 2, unsigned short,
                       std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>>;

template <rounding Mode, typename Real>
Real whole(Real x) {
  return Mode == rounding::rn   ? __builtin_elementwise_rint(x)
         : Mode == rounding::rz ? __builtin_elementwise_trunc(x)
         : Mode == rounding::ru ? __builtin_elementwise_ceil(x)
                                : __builtin_elementwise_floor(x);
}

/// Clamps to the integer's range. A NaN gives zero, or the top bit if either type has 64.
template <typename Integer, rounding Mode, typename Real>
Integer to_integer(Real x) {
  using limits = std::numeric_limits<Integer>;
  constexpr Real end = 2 * static_cast<Real>(limits::max() / 2 + 1);
  x = whole<Mode>(x);
  if (x != x) {
    constexpr auto top = static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
    return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top : 0;
  }
  return x >= end ? limits::max() : x <= limits::min() ? limits::min() : static_cast<Integer>(x);
}

/// `nearest` is the value rounded to nearest, and `excess` has the sign of how much it is larger.
template <rounding Mode, typename Real>
constexpr Real directed(Real nearest, int excess) {
  const auto bits = __builtin_bit_cast(bits_of<Real>, nearest);
  const bool is_negative = bits >> (8 * sizeof bits - 1) != 0;
  const bool goes_up = Mode == rounding::ru || (Mode == rounding::rz && is_negative);
  const bool is_right = Mode == rounding::rn || excess == 0 || (excess > 0) == goes_up;
  const int step = is_right ? 0 : goes_up != is_negative ? 1 : -1;
  return __builtin_bit_cast(Real, static_cast<bits_of<Real>>(bits + step));
}

template <typename Real, rounding Mode, typename From>
Real to_real(From x) {
  const auto nearest = static_cast<Real>(x);
  if constexpr (std::is_integral_v<From>) {
    constexpr Real end = 2 * static_cast<Real>(std::numeric_limits<From>::max() / 2 + 1);
    const From back = nearest >= end ? 0 : static_cast<From>(nearest);
    return directed<Mode>(nearest, nearest >= end ? 1 : (back > x) - (back < x));
  } else {
    return directed<Mode>(nearest, (nearest > x) - (nearest < x));
  }
}

} // namespace kiln_cuda

#define KILN_IN_MODES(declare, ...)                                                                \
  declare(rn, __VA_ARGS__) declare(rz, __VA_ARGS__) declare(ru, __VA_ARGS__)                       \
      declare(rd, __VA_ARGS__)
#define KILN_CONVERT(mode, name, From, To, how)                                                    \
  inline To name##_##mode(From x) { return kiln_cuda::how<To, kiln_cuda::rounding::mode>(x); }
#define KILN_BOTH_WAYS(Real, name, Integer)                                                        \
  KILN_IN_MODES(KILN_CONVERT, __##Real##2##name, Real, Integer, to_integer)                        \
  KILN_IN_MODES(KILN_CONVERT, __##name##2##Real, Integer, Real, to_real)
#define KILN_WITH_INTEGERS(Real)                                                                   \
  KILN_BOTH_WAYS(Real, int, int)                                                                   \
  KILN_BOTH_WAYS(Real, uint, unsigned)                                                             \
  KILN_BOTH_WAYS(Real, ll, long long)                                                              \
  KILN_BOTH_WAYS(Real, ull, unsigned long long)
KILN_WITH_INTEGERS(float)
KILN_WITH_INTEGERS(double)
KILN_IN_MODES(KILN_CONVERT, __double2float, double, float, to_real)
#undef KILN_WITH_INTEGERS
#undef KILN_BOTH_WAYS
#undef KILN_CONVERT

#define KILN_SAME_BITS(first, First, second, Second)                                               \
  inline Second __##first##_as_##second(First x) { return __builtin_bit_cast(Second, x); }         \
  inline First __##second##_as_##first(Second x) { return __builtin_bit_cast(First, x); }
KILN_SAME_BITS(float, float, int, int)
KILN_SAME_BITS(float, float, uint, unsigned)
KILN_SAME_BITS(double, double, longlong, long long)

inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<long long>(static_cast<unsigned long long>(high) << 32 |
                                                     static_cast<unsigned>(low)));
}
