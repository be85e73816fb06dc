// CUDA's functions on integers.
#pragma once

#include <stdlib.h>

// With signs mixed, the result is unsigned.
#define KILN_EXTREMA(smaller, larger, T, A, B)                                                     \
  constexpr T smaller(A a, B b) { return static_cast<T>(a) < static_cast<T>(b) ? a : b; }          \
  constexpr T larger(A a, B b) { return static_cast<T>(a) < static_cast<T>(b) ? b : a; }
#define KILN_OVERLOADED_EXTREMA(T)                                                                 \
  KILN_EXTREMA(min, max, T, T, T)                                                                  \
  KILN_EXTREMA(min, max, unsigned T, unsigned T, unsigned T)                                       \
  KILN_EXTREMA(min, max, unsigned T, T, unsigned T)                                                \
  KILN_EXTREMA(min, max, unsigned T, unsigned T, T)
KILN_OVERLOADED_EXTREMA(int)
KILN_OVERLOADED_EXTREMA(long)
KILN_OVERLOADED_EXTREMA(long long)
KILN_EXTREMA(umin, umax, unsigned, unsigned, unsigned)
KILN_EXTREMA(llmin, llmax, long long, long long, long long)
KILN_EXTREMA(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)
#undef KILN_OVERLOADED_EXTREMA
#undef KILN_EXTREMA

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
inline unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) {
  const auto low_bits = [](unsigned all) {
    return static_cast<unsigned>(static_cast<int>(all << 8) >> 8);
  };
  return static_cast<int>(low_bits(x) * low_bits(y));
}
inline int __mulhi(int x, int y) { return static_cast<int>(static_cast<long long>(x) * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) {
  return static_cast<unsigned long long>(x) * y >> 32;
}
inline long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(static_cast<__int128>(x) * y >> 64);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<unsigned __int128>(x) * y >> 64;
}

inline int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
inline int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
inline unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return max(x, y) - min(x, y) + z; }
inline unsigned __sad(int x, int y, unsigned z) {
  return static_cast<unsigned>(max(x, y)) - min(x, y) + z;
}

namespace kiln_cuda {

inline unsigned long long joined(unsigned low, unsigned high) {
  return static_cast<unsigned long long>(high) << 32 | low;
}

template <typename Byte>
unsigned dot_of_bytes(unsigned x, unsigned y, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<Byte>(x >> shift) * static_cast<Byte>(y >> shift);
  }
  return sum;
}

} // namespace kiln_cuda

inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  unsigned result = 0;
  for (int place = 0; place < 4; ++place) {
    const unsigned source = selectors >> 4 * place & 7;
    result |= (kiln_cuda::joined(x, y) >> 8 * source & 0xff) << 8 * place;
  }
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return kiln_cuda::joined(low, high) << min(shift, 32U) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return kiln_cuda::joined(low, high) >> min(shift, 32U);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift & 31);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift & 31);
}

inline int __dp4a(int x, int y, int sum) {
  return static_cast<int>(kiln_cuda::dot_of_bytes<signed char>(x, y, sum));
}
inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  return kiln_cuda::dot_of_bytes<unsigned char>(x, y, sum);
}
