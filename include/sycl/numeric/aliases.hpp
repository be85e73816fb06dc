// Short names for scalar types, vecs and marrays.
#pragma once

#include <sycl/numeric/half.hpp>
#include <sycl/numeric/marray.hpp>
#include <sycl/numeric/vec.hpp>

namespace sycl {

using byte = std::uint8_t;

#define KILN_SIZED_ALIASES(name, array, T)                                                         \
  using name##2 = array<T, 2>;                                                                     \
  using name##3 = array<T, 3>;                                                                     \
  using name##4 = array<T, 4>;                                                                     \
  using name##8 = array<T, 8>;                                                                     \
  using name##16 = array<T, 16>;
#define KILN_ALIASES(name, T)                                                                      \
  KILN_SIZED_ALIASES(name, vec, T)                                                                 \
  KILN_SIZED_ALIASES(m##name, marray, T)                                                           \
  namespace opencl {                                                                               \
  using cl_##name = T;                                                                             \
  }
KILN_ALIASES(char, std::int8_t)
KILN_ALIASES(uchar, std::uint8_t)
KILN_ALIASES(short, std::int16_t)
KILN_ALIASES(ushort, std::uint16_t)
KILN_ALIASES(int, std::int32_t)
KILN_ALIASES(uint, std::uint32_t)
KILN_ALIASES(long, std::int64_t)
KILN_ALIASES(ulong, std::uint64_t)
KILN_ALIASES(half, half)
KILN_ALIASES(float, float)
KILN_ALIASES(double, double)
KILN_SIZED_ALIASES(mbool, marray, bool)

namespace opencl {
using cl_bool = bool;
}

// SYCL 1.2.1's names.
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;
KILN_SIZED_ALIASES(schar, vec, schar)
KILN_SIZED_ALIASES(longlong, vec, longlong)
KILN_SIZED_ALIASES(ulonglong, vec, ulonglong)
using opencl::cl_bool;
#define KILN_OPENCL_ALIASES(name)                                                                  \
  using opencl::name;                                                                              \
  KILN_SIZED_ALIASES(name, vec, name)
KILN_OPENCL_ALIASES(cl_char)
KILN_OPENCL_ALIASES(cl_uchar)
KILN_OPENCL_ALIASES(cl_short)
KILN_OPENCL_ALIASES(cl_ushort)
KILN_OPENCL_ALIASES(cl_int)
KILN_OPENCL_ALIASES(cl_uint)
KILN_OPENCL_ALIASES(cl_long)
KILN_OPENCL_ALIASES(cl_ulong)
KILN_OPENCL_ALIASES(cl_half)
KILN_OPENCL_ALIASES(cl_float)
KILN_OPENCL_ALIASES(cl_double)

#undef KILN_OPENCL_ALIASES
#undef KILN_ALIASES
#undef KILN_SIZED_ALIASES

} // namespace sycl
