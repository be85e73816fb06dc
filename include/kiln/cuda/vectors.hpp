// CUDA's vector types. Like NVIDIA's, they have no operators.
#pragma once

#define KILN_VECTOR(name, T, alignment, members, parameters, ...)                                  \
  struct __attribute__((annotate("kiln.vector"), aligned(alignment))) name {                       \
    T members;                                                                                     \
  };                                                                                               \
  constexpr name make_##name parameters { return {__VA_ARGS__}; }
#define KILN_LIST(...) __VA_ARGS__
#define KILN_VECTORS(name, T)                                                                      \
  KILN_VECTOR(name##1, T, sizeof(T), x, (T x), x)                                                  \
  KILN_VECTOR(name##2, T, 2 * sizeof(T), KILN_LIST(x, y), (T x, T y), x, y)                        \
  KILN_VECTOR(name##3, T, sizeof(T), KILN_LIST(x, y, z), (T x, T y, T z), x, y, z)                 \
  KILN_VECTOR(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16, KILN_LIST(x, y, z, w),               \
              (T x, T y, T z, T w), x, y, z, w)

KILN_VECTORS(char, signed char)
KILN_VECTORS(uchar, unsigned char)
KILN_VECTORS(short, short)
KILN_VECTORS(ushort, unsigned short)
KILN_VECTORS(int, int)
KILN_VECTORS(uint, unsigned)
KILN_VECTORS(long, long)
KILN_VECTORS(ulong, unsigned long)
KILN_VECTORS(longlong, long long)
KILN_VECTORS(ulonglong, unsigned long long)
KILN_VECTORS(float, float)
KILN_VECTORS(double, double)
#undef KILN_VECTORS
#undef KILN_LIST
#undef KILN_VECTOR

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 size) : dim3(size.x, size.y, size.z) {}
  constexpr operator uint3() const { return {x, y, z}; }

  unsigned x, y, z;
};
