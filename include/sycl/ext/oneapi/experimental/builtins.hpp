// DPC++'s name for printf in kernels.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/numeric/half.hpp>

namespace sycl::ext::oneapi::experimental {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-nonliteral"
#pragma clang diagnostic ignored "-Wformat-security"
template <typename... Arguments>
int printf(const char* format, Arguments... arguments) {
  return __builtin_printf(
      format,
      static_cast<std::conditional_t<
          detail::is_floating<Arguments> && sizeof(Arguments) < sizeof(float), float, Arguments>>(
          arguments)...);
}
#pragma clang diagnostic pop

} // namespace sycl::ext::oneapi::experimental
