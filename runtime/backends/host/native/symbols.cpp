// Opens the maths libraries, and defines the support routines that LLVM expects of a compiler's.
#include "host/native/symbols.hpp"

#include "base/error.hpp"
#include "base/paths.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string_view>

namespace kiln::host {
namespace {

// Older copies of libgcc lack the conversions of half, and a cast here would call them.

float half_to_float(_Float16 value) {
  const std::uint32_t bits = std::bit_cast<std::uint16_t>(value);
  const std::uint32_t exponent = bits >> 10 & 0x1f;
  const std::uint32_t fraction = bits & 0x3ff;
  float magnitude = static_cast<float>(fraction) * 0x1p-24F;
  if (exponent != 0) {
    const std::uint32_t biased = exponent == 0x1f ? 0xff : exponent + 127 - 15;
    magnitude = std::bit_cast<float>(biased << 23 | fraction << 13);
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

template <typename Real>
_Float16 to_half(Real value) {
  const double magnitude = std::fabs(static_cast<double>(value));
  unsigned bits = std::isnan(value) ? 0x7e00 : 0x7c00;
  if (magnitude < 0x1p16) {
    // A significand that rounds up to 2048 carries into the exponent, up to infinity.
    const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
    const double significand = std::nearbyint(std::ldexp(magnitude, 10 - exponent));
    bits = ((exponent + 14) << 10) + static_cast<unsigned>(significand);
  }
  bits |= std::signbit(value) ? 0x8000 : 0;
  return std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits));
}

template <typename Integer>
Integer quotient(Integer a, Integer b) {
  return a / b;
}

template <typename Integer>
Integer remainder(Integer a, Integer b) {
  return a % b;
}

template <typename To, typename From>
To convert(From value) {
  return static_cast<To>(value);
}

void* support_routine(std::string_view name) {
  using int128 = __int128;
  using uint128 = unsigned __int128;
  const auto erased = [](auto* function) { return reinterpret_cast<void*>(function); };
  const std::pair<std::string_view, void*> routines[] = {
      {"__extendhfsf2", erased(half_to_float)},
      {"__truncsfhf2", erased(to_half<float>)},
      {"__truncdfhf2", erased(to_half<double>)},
      {"__divti3", erased(quotient<int128>)},
      {"__udivti3", erased(quotient<uint128>)},
      {"__modti3", erased(remainder<int128>)},
      {"__umodti3", erased(remainder<uint128>)},
      {"__floattisf", erased(convert<float, int128>)},
      {"__floattidf", erased(convert<double, int128>)},
      {"__floatuntisf", erased(convert<float, uint128>)},
      {"__floatuntidf", erased(convert<double, uint128>)},
      {"__fixsfti", erased(convert<int128, float>)},
      {"__fixdfti", erased(convert<int128, double>)},
      {"__fixunssfti", erased(convert<uint128, float>)},
      {"__fixunsdfti", erased(convert<uint128, double>)},
      {"__powisf2", erased(+[](float x, int n) { return __builtin_powif(x, n); })},
      {"__powidf2", erased(+[](double x, int n) { return __builtin_powi(x, n); })}};
  for (const auto& [routine, address] : routines) {
    if (routine == name) {
      return address;
    }
  }
  return nullptr;
}

void* sleef() {
  static void* const library = [] {
    const std::string file = "libsleef.so.3";
    void* opened = dlopen(concat(toolchain_prefix(), "/lib/", file).c_str(), RTLD_LAZY);
    opened = opened != nullptr ? opened : dlopen(file.c_str(), RTLD_LAZY);
    if (opened == nullptr) {
      fail(errc::build, "the host device needs SLEEF for this kernel's maths: ", dlerror());
    }
    return opened;
  }();
  return library;
}

/// Searching libm also searches libc, and skips the wrappers that a program or a sanitizer defines.
void* libm() {
  static void* const library = dlopen(LIBM_SO, RTLD_LAZY);
  return library;
}

} // namespace

void* find_library_symbol(const char* name) {
  void* address = support_routine(name);
  if (address == nullptr) {
    address = dlsym(std::string_view(name).starts_with("Sleef_") ? sleef() : libm(), name);
  }
  if (address == nullptr) {
    fail(errc::build, "a kernel's native code calls ", name, ", which no library defines");
  }
  return address;
}

} // namespace kiln::host
