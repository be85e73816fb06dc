// sycl_ext_oneapi_bfloat16_math_functions: maths on bfloat16 and on its vecs and marrays.
#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/numeric/math.hpp>

namespace sycl::detail {

template <typename T>
using if_bfloat16 = std::enable_if_t<std::is_same_v<T, ext::oneapi::bfloat16>, T>;

/// Rounding twice goes wrong only if the first lands on a tie of the second. The sum is then moved
/// by one bit towards the exact value.
inline ext::oneapi::bfloat16 fused_bfloat16(float x, float y, float z) {
  const float sum = __builtin_fmaf(x, y, z);
  auto bits = __builtin_bit_cast(std::uint32_t, sum);
  if ((bits & 0xffffU) == 0x8000U) {
    // Scaled, the error cannot underflow. The larger term cancels against the sum exactly.
    const float scale = __builtin_fabsf(sum) < 0x1p-100F ? 0x1p64F : 1;
    const float error = __builtin_fabsf(z) > __builtin_fabsf(x * y)
                            ? __builtin_fmaf(x * scale, y, (z - sum) * scale)
                            : __builtin_fmaf(x * scale, y, -sum * scale) + z * scale;
    bits += error == 0 ? 0 : (error < 0) == (sum < 0) ? 1 : ~0U;
  }
  return __builtin_bit_cast(float, bits);
}

} // namespace sycl::detail

namespace sycl::ext::oneapi {

// Templates take nothing that merely converts to bfloat16, so they do not compete with SYCL's
// functions under `using namespace`.
#define KILN_BFLOAT16_FUNCTION(name, parameters, ...)                                              \
  template <typename T>                                                                            \
  detail::if_bfloat16<T> name parameters {                                                         \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  KILN_BFLOAT16_ARRAYS(name)
#define KILN_BFLOAT16_ARRAYS(name)                                                                 \
  template <typename T, typename... Rest, typename V = typename T::kiln_array,                     \
            typename = detail::if_bfloat16<typename V::value_type>>                                \
  auto name(const T& x, const Rest&... rest) {                                                     \
    typename V::template kiln_rebind<decltype(oneapi::name(x[0], detail::element<V>(rest, 0)...))> \
        result{};                                                                                  \
    KILN_FOR_ELEMENTS(i, V::size()) {                                                              \
      result[i] = oneapi::name(x[i], detail::element<V>(rest, i)...);                              \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
  namespace experimental {                                                                         \
  using oneapi::name;                                                                              \
  }
#define KILN_BFLOAT16_UNARY(name) KILN_BFLOAT16_FUNCTION(name, (T x), sycl::name(float{x}))

KILN_BFLOAT16_UNARY(ceil)
KILN_BFLOAT16_UNARY(cos)
KILN_BFLOAT16_UNARY(exp)
KILN_BFLOAT16_UNARY(exp10)
KILN_BFLOAT16_UNARY(exp2)
KILN_BFLOAT16_UNARY(fabs)
KILN_BFLOAT16_UNARY(floor)
KILN_BFLOAT16_UNARY(log)
KILN_BFLOAT16_UNARY(log10)
KILN_BFLOAT16_UNARY(log2)
KILN_BFLOAT16_UNARY(rint)
KILN_BFLOAT16_UNARY(rsqrt)
KILN_BFLOAT16_UNARY(sin)
KILN_BFLOAT16_UNARY(sqrt)
KILN_BFLOAT16_UNARY(trunc)
KILN_BFLOAT16_FUNCTION(fmax, (T x, T y), sycl::fmax(float{x}, float{y}))
KILN_BFLOAT16_FUNCTION(fmin, (T x, T y), sycl::fmin(float{x}, float{y}))
KILN_BFLOAT16_FUNCTION(fma, (T x, T y, T z), detail::fused_bfloat16(x, y, z))

template <typename T, typename = detail::if_bfloat16<T>>
bool isnan(T x) {
  return (__builtin_bit_cast(std::uint16_t, x) & 0x7fffU) > 0x7f80U;
}
template <typename T, typename V = typename T::kiln_array,
          typename = detail::if_bfloat16<typename V::value_type>>
typename V::kiln_mask isnan(const T& x) {
  typename V::kiln_mask result{};
  KILN_FOR_ELEMENTS(i, V::size()) {
    result[i] = detail::truth<typename V::kiln_mask>(oneapi::isnan(x[i]));
  }
  return result;
}
namespace experimental {
using oneapi::isnan;
}

#undef KILN_BFLOAT16_UNARY
#undef KILN_BFLOAT16_ARRAYS
#undef KILN_BFLOAT16_FUNCTION

} // namespace sycl::ext::oneapi
