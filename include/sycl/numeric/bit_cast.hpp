// Reinterprets an object's bytes as another type.
#pragma once

#include <type_traits>
#include <version>

#ifdef __cpp_lib_bit_cast
#include <bit>
#endif

namespace sycl {

#ifdef __cpp_lib_bit_cast
using std::bit_cast;
#else
/// `None` lets a program's own `bit_cast` win, where a `half` brings this one in beside it.
template <typename To, typename From, typename... None,
          std::enable_if_t<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                               std::is_trivially_copyable_v<From> && sizeof...(None) == 0,
                           int> = 0>
constexpr To bit_cast(const From& from, None...) noexcept {
  return __builtin_bit_cast(To, from);
}
#endif

} // namespace sycl
