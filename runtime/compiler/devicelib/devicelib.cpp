// The device library, which is compiled to bitcode and embedded in the JIT.
//
// Besides libm's own names, it defines `__kiln_derived_NAME_TYPE` for targets that lack a function
// of math.def, and `__kiln_fused_NAME_TYPE` for processors with FMA, where inline code beats a
// call.
#include "devicelib/complex.hpp"
#include "devicelib/derived.hpp"
#include "devicelib/exponential.hpp"
#include "devicelib/libc.hpp"
#include "devicelib/logarithm.hpp"
#include "devicelib/strings.hpp"
#include "devicelib/trigonometric.hpp"

#define KILN_DEFINE_BOTH(group, name, signature)                                                   \
  KILN_MATH_DEFINE(__kiln_##group##_##name##_f32, float, signature, group::name)                   \
  KILN_MATH_DEFINE(__kiln_##group##_##name##_f64, double, signature, group::name)

#define KILN_MATH_SYCL(name, signature) KILN_DEFINE_BOTH(derived, name, signature)
#define KILN_MATH_NATIVE(name, signature)                                                          \
  KILN_MATH_DEFINE(__kiln_derived_native_##name##_f32, float, signature, derived::native::name)
#include <kiln/abi/math.def>

#define KILN_MATH_FUSED(name, signature) KILN_DEFINE_BOTH(fused, name, signature)
#include "devicelib/fused.def"
