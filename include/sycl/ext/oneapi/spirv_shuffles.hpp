// SPIR-V's shuffles under the names that DPC++ gives them, which code migrated from CUDA calls.
// Only the work-items that reach a call take part in it.
#pragma once

#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
namespace __spv {
struct Scope {
  enum Flag : std::uint32_t { Subgroup = 3 };
};
} // namespace __spv

template <typename T>
T __spirv_GroupNonUniformShuffle(__spv::Scope::Flag, T value, unsigned lane) noexcept {
  const auto present = sycl::ext::oneapi::experimental::this_kernel::get_opportunistic_group();
  return sycl::detail::shuffle_among(lanes_of(present), value, lane);
}

#define KILN_RELATIVE_SHUFFLE(suffix, operation)                                                   \
  template <typename T>                                                                            \
  T __spirv_GroupNonUniformShuffle##suffix(__spv::Scope::Flag scope, T value,                      \
                                           unsigned operand) noexcept {                            \
    return __spirv_GroupNonUniformShuffle(scope, value,                                            \
                                          sycl::detail::this_lane() operation operand);            \
  }
KILN_RELATIVE_SHUFFLE(Up, -)
KILN_RELATIVE_SHUFFLE(Down, +)
KILN_RELATIVE_SHUFFLE(Xor, ^)
#undef KILN_RELATIVE_SHUFFLE
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
