// Declares the functions of math.def that libm lacks, and spells out the table's signatures.
#pragma once

#define KILN_MATH_PARAMETERS_unary(T) (T x)
#define KILN_MATH_PARAMETERS_binary(T) (T x, T y)
#define KILN_MATH_PARAMETERS_with_int(T) (T x, int y)
#define KILN_MATH_ARGUMENTS_unary (x)
#define KILN_MATH_ARGUMENTS_binary (x, y)
#define KILN_MATH_ARGUMENTS_with_int (x, y)

extern "C" {
#define KILN_MATH_DECLARE(symbol, T, signature)                                                    \
  [[gnu::const, gnu::visibility("default")]] T symbol KILN_MATH_PARAMETERS_##signature(T) noexcept;
#define KILN_MATH_SYCL(name, signature)                                                            \
  KILN_MATH_DECLARE(__kiln_math_##name##_f32, float, signature)                                    \
  KILN_MATH_DECLARE(__kiln_math_##name##_f64, double, signature)
#define KILN_MATH_NATIVE(name, signature)                                                          \
  KILN_MATH_DECLARE(__kiln_math_native_##name##_f32, float, signature)
#include <kiln/abi/math.def>
#undef KILN_MATH_DECLARE
}
