// Defines SYCL's additions to C's maths for code that runs outside kernels.
#include "devicelib/derived.hpp"

#define KILN_MATH_SYCL(name, signature)                                                            \
  KILN_MATH_DEFINE(__kiln_math_##name##_f32, float, signature, derived::name)                      \
  KILN_MATH_DEFINE(__kiln_math_##name##_f64, double, signature, derived::name)
#define KILN_MATH_NATIVE(name, signature)                                                          \
  KILN_MATH_DEFINE(__kiln_math_native_##name##_f32, float, signature, derived::native::name)
#include <kiln/abi/math.def>
