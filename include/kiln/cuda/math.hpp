// What CUDA's maths library has beyond C's, and its fast intrinsics.
//
// The C library declares some of these names too, so they have C's linkage.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <kiln/abi/math.hpp>

#include <math.h>

namespace kiln_cuda {

/// CUDA bounds the errors of its fast functions. OpenCL's native ones may have only 12 bits.
inline bool has_close_natives() { return __kiln_device_is_nvidia() || __kiln_device_is_cpu(); }

inline constexpr double root_pi = 1.7724538509055160273;

/// For `y` up to a half. Newton's method on the logarithm, from erfc's first asymptotic term.
inline double inverse_of_tail(double y) {
  const double wanted = log(y);
  const double root = sqrt(-wanted);
  double x = root - log(root * root_pi) / (2 * root);
  for (int step = 0; step < 5; ++step) {
    const double reached = log(erfc(x));
    x += (reached - wanted) * exp(reached + x * x) * (root_pi / 2);
  }
  return y == 0 ? INFINITY : x;
}

/// For `y` within a half of zero.
inline double inverse_of_middle(double y) {
  double x = y * (root_pi / 2);
  for (int step = 0; step < 4; ++step) {
    x -= (erf(x) - y) * exp(x * x) * (root_pi / 2);
  }
  return copysign(x, y);
}

inline double erfinv(double y) {
  return fabs(y) <= 0.5 ? inverse_of_middle(y) : copysign(inverse_of_tail(1 - fabs(y)), y);
}

inline double erfcinv(double y) { return y < 0.5 ? inverse_of_tail(y) : erfinv(1 - y); }

/// Rounding x / sqrt(2) would cost hundreds of ulp in the tail, so its error is carried along.
inline double normcdf(double x) {
  constexpr double rest_of_factor = -4.8336466567264565e-17;
  const double scaled = -x * M_SQRT1_2;
  const double error = fma(-x, M_SQRT1_2, -scaled) - x * rest_of_factor;
  return erfc(scaled) * (x < -1 && x > -40 ? 0.5 - scaled * error : 0.5);
}

} // namespace kiln_cuda

#define KILN_C_FUNCTION(Result, name, parameters, ...)                                             \
  extern "C" inline Result name parameters noexcept { return __VA_ARGS__; }
#define KILN_FLOAT_OVERLOAD(Result, name, parameters, arguments)                                   \
  inline Result name parameters { return name##f arguments; }
/// `name` for double and for float, and `name` + "f". `signature` is a macro of the type.
#define KILN_FUNCTION(name, signature, in_float, in_double)                                        \
  KILN_C_FUNCTION(float, name##f, KILN_MATH_PARAMETERS_##signature(float), in_float)               \
  KILN_C_FUNCTION(double, name, KILN_MATH_PARAMETERS_##signature(double), in_double)               \
  KILN_FLOAT_OVERLOAD(float, name, KILN_MATH_PARAMETERS_##signature(float),                        \
                      KILN_MATH_ARGUMENTS_##signature)
#define KILN_FORMULA(name, signature, ...)                                                         \
  KILN_FUNCTION(name, signature, (__VA_ARGS__), (__VA_ARGS__))
#define KILN_SYCL_FUNCTION(name)                                                                   \
  KILN_FUNCTION(name, unary, __kiln_math_##name##_f32(x), __kiln_math_##name##_f64(x))
#define KILN_MATH_PARAMETERS_three(T) (T x, T y, T z)
#define KILN_MATH_ARGUMENTS_three (x, y, z)
#define KILN_MATH_PARAMETERS_four(T) (T x, T y, T z, T w)
#define KILN_MATH_ARGUMENTS_four (x, y, z, w)

KILN_SYCL_FUNCTION(rsqrt)
KILN_SYCL_FUNCTION(sinpi)
KILN_SYCL_FUNCTION(cospi)
KILN_FORMULA(rcbrt, unary, 1 / cbrt(x))
KILN_FORMULA(rhypot, binary, 1 / hypot(x, y))
KILN_FORMULA(norm3d, three, hypot(hypot(x, y), z))
KILN_FORMULA(rnorm3d, three, 1 / hypot(hypot(x, y), z))
KILN_FORMULA(norm4d, four, hypot(hypot(x, y), hypot(z, w)))
KILN_FORMULA(rnorm4d, four, 1 / hypot(hypot(x, y), hypot(z, w)))
KILN_FORMULA(erfinv, unary, kiln_cuda::erfinv(x))
KILN_FORMULA(erfcinv, unary, kiln_cuda::erfcinv(x))
KILN_FORMULA(normcdf, unary, kiln_cuda::normcdf(x))
KILN_FORMULA(normcdfinv, unary, -M_SQRT2* kiln_cuda::erfcinv(2.0 * x))
KILN_C_FUNCTION(void, sincospif, (float x, float* sine, float* cosine), *sine = sinpif(x),
                void(*cosine = cospif(x)))
KILN_C_FUNCTION(void, sincospi, (double x, double* sine, double* cosine), *sine = sinpi(x),
                void(*cosine = cospi(x)))
KILN_FLOAT_OVERLOAD(void, sincospi, (float x, float* sine, float* cosine), (x, sine, cosine))
KILN_FLOAT_OVERLOAD(void, sincos, (float x, float* sine, float* cosine), (x, sine, cosine))
KILN_FLOAT_OVERLOAD(float, exp10, (float x), (x))
inline float pow(float x, int n) { return __kiln_math_pown_f32(x, n); }

#define KILN_EXTREMA(T, A, B)                                                                      \
  inline T min(A a, B b) { return fmin(static_cast<T>(a), static_cast<T>(b)); }                    \
  inline T max(A a, B b) { return fmax(static_cast<T>(a), static_cast<T>(b)); }
KILN_EXTREMA(float, float, float)
KILN_EXTREMA(double, double, double)
KILN_EXTREMA(double, float, double)
KILN_EXTREMA(double, double, float)

#define KILN_FAST(name)                                                                            \
  KILN_C_FUNCTION(float, __##name##f, (float x),                                                   \
                  kiln_cuda::has_close_natives() ? __kiln_math_native_##name##_f32(x)              \
                                                 : name##f(x))
KILN_FAST(sin)
KILN_FAST(cos)
KILN_FAST(tan)
KILN_FAST(exp)
KILN_FAST(exp10)
KILN_FAST(log)
KILN_FAST(log2)
KILN_FAST(log10)
KILN_C_FUNCTION(float, __powf, (float x, float y),
                kiln_cuda::has_close_natives() ? __kiln_math_native_powr_f32(x, y)
                                               : __kiln_math_powr_f32(x, y))
KILN_C_FUNCTION(float, __fdividef, (float x, float y), __kiln_math_native_divide_f32(x, y))
KILN_C_FUNCTION(float, fdividef, (float x, float y), x / y)
KILN_C_FUNCTION(float, __saturatef, (float x), fminf(fmaxf(x, 0), 1))
KILN_C_FUNCTION(void, __sincosf, (float x, float* sine, float* cosine), *sine = __sinf(x),
                void(*cosine = __cosf(x)))

// Each of these is one rounded operation, which is never fused or reordered.
#pragma float_control(precise, on, push)
#pragma clang fp contract(off)
#define KILN_ROUNDED(letter, T)                                                                    \
  inline T __##letter##add_rn(T x, T y) { return x + y; }                                          \
  inline T __##letter##sub_rn(T x, T y) { return x - y; }                                          \
  inline T __##letter##mul_rn(T x, T y) { return x * y; }                                          \
  inline T __##letter##div_rn(T x, T y) { return x / y; }                                          \
  inline T __##letter##rcp_rn(T x) { return 1 / x; }                                               \
  inline T __##letter##sqrt_rn(T x) { return __builtin_elementwise_sqrt(x); }
KILN_ROUNDED(f, float)
KILN_ROUNDED(d, double)
inline float __frsqrt_rn(float x) { return static_cast<float>(__drcp_rn(__dsqrt_rn(x))); }
inline float __fmaf_rn(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return __builtin_fma(x, y, z); }
#pragma float_control(pop)

#undef KILN_ROUNDED
#undef KILN_FAST
#undef KILN_EXTREMA
#undef KILN_MATH_ARGUMENTS_four
#undef KILN_MATH_PARAMETERS_four
#undef KILN_MATH_ARGUMENTS_three
#undef KILN_MATH_PARAMETERS_three
#undef KILN_SYCL_FUNCTION
#undef KILN_FORMULA
#undef KILN_FUNCTION
#undef KILN_FLOAT_OVERLOAD
#undef KILN_C_FUNCTION
