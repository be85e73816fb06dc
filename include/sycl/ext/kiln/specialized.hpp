// A run-time value that is a constant in the kernels that capture it.
#pragma once

#include <sycl/detail/config.hpp>

#include <type_traits>

namespace sycl::ext::kiln {

/// Each different value compiles the kernel anew, once: the result is cached like any other.
template <typename T>
class KILN_CAPTURE("specialized") specialized {
  static_assert(std::is_trivially_copyable_v<T>, "a specialized value must be trivially copyable");

public:
  constexpr specialized() : value_{} {}
  constexpr specialized(const T& value) : specialized(value, std::is_array<T>{}) {}

  constexpr const T& get() const noexcept { return value_; }
  constexpr operator const T&() const noexcept { return value_; }
  constexpr const T* operator->() const noexcept { return __builtin_addressof(value_); }

private:
  constexpr specialized(const T& value, std::false_type) : value_(value) {}
  specialized(const T& array, std::true_type) { __builtin_memcpy(&value_, &array, sizeof(T)); }

  T value_;
};

} // namespace sycl::ext::kiln
