// sycl_ext_oneapi_dot_accumulate: the dot product of four bytes, plus an integer.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/numeric/vec.hpp>

namespace sycl::ext::oneapi {

/// A 32-bit operand holds four bytes with its signedness. The sum wraps.
#define KILN_DOT_ACC(a_kind, b_kind)                                                               \
  inline std::int32_t dot_acc(std::a_kind##32_t a, std::b_kind##32_t b, std::int32_t c) {          \
    auto sum = static_cast<std::uint32_t>(c);                                                      \
    KILN_FOR_ELEMENTS(i, 4) {                                                                      \
      sum += static_cast<std::uint32_t>(static_cast<std::a_kind##8_t>(a >> 8 * i) *                \
                                        static_cast<std::b_kind##8_t>(b >> 8 * i));                \
    }                                                                                              \
    return static_cast<std::int32_t>(sum);                                                         \
  }                                                                                                \
  inline std::int32_t dot_acc(const vec<std::a_kind##8_t, 4>& a,                                   \
                              const vec<std::b_kind##8_t, 4>& b, std::int32_t c) {                 \
    return dot_acc(__builtin_bit_cast(std::a_kind##32_t, a),                                       \
                   __builtin_bit_cast(std::b_kind##32_t, b), c);                                   \
  }
KILN_DOT_ACC(int, int)
KILN_DOT_ACC(int, uint)
KILN_DOT_ACC(uint, int)
KILN_DOT_ACC(uint, uint)
#undef KILN_DOT_ACC

} // namespace sycl::ext::oneapi
