// sycl_ext_oneapi_device_global: a variable that kernels share, with one copy on each device.
#pragma once

#include <kiln/abi/globals.hpp>
#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/numeric/multi_ptr.hpp>

namespace sycl::ext::oneapi::experimental {

// Both properties are promises that an implementation may ignore.
struct device_image_scope_key
    : sycl::detail::static_key<sycl::detail::static_property::device_image_scope> {
  using value_t = property_value<device_image_scope_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope;

enum class host_access_enum { read, write, read_write, none };
struct host_access_key : sycl::detail::static_key<sycl::detail::static_property::host_access> {
  template <host_access_enum Access>
  using value_t = property_value<host_access_key, std::integral_constant<host_access_enum, Access>>;
};
template <host_access_enum Access>
inline constexpr host_access_key::value_t<Access> host_access;
inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;

// The library reads a variable's first value before the program's constructors run.
#ifdef __cpp_consteval
#define KILN_AT_COMPILE_TIME consteval
#else
#define KILN_AT_COMPILE_TIME                                                                       \
  __attribute__((unavailable("a device_global takes an initial value only from C++20 on")))
#endif

template <typename T, typename Properties = empty_properties_t>
class device_global {
  static_assert(std::is_trivially_destructible_v<T>,
                "the type of a device_global must be trivially destructible");

  template <typename U>
  static constexpr bool is_global = false;
  template <typename U, typename Others>
  static constexpr bool is_global<device_global<U, Others>> = true;

public:
  using element_type = std::remove_extent_t<T>;

#ifdef __cpp_consteval
  consteval device_global() : value_{} {}
#else
  static_assert(
      std::is_trivially_default_constructible_v<std::remove_const_t<T>>,
      "before C++20, the type of a device_global must have a trivial default constructor");
  constexpr device_global() : value_{} {}
#endif
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
#pragma clang diagnostic ignored "-Wc++11-narrowing" // A literal is no constant once it is passed.
#pragma clang diagnostic ignored "-Wc++11-narrowing-const-reference"
  template <typename First, typename... Rest, std::enable_if_t<!is_global<First>, int> = 0>
  KILN_AT_COMPILE_TIME explicit device_global(const First& first, const Rest&... rest)
      : value_{first, rest...} {}
#pragma clang diagnostic pop
  KILN_AT_COMPILE_TIME device_global(const device_global& other) : value_(other.value_) {}
  template <typename U, typename Others, std::enable_if_t<std::is_convertible_v<U, T>, int> = 0>
  KILN_AT_COMPILE_TIME device_global(const device_global<U, Others>& other)
      : value_(other.value_) {}
  device_global& operator=(const device_global&) = delete;

  T& get() noexcept { return on_device().value_; }
  const T& get() const noexcept { return on_device().value_; }
  operator T&() noexcept { return get(); }
  operator const T&() const noexcept { return get(); }

  template <access::decorated IsDecorated>
  global_ptr<T, IsDecorated> get_multi_ptr() noexcept {
    return global_ptr<T, IsDecorated>(__builtin_addressof(get()));
  }
  template <access::decorated IsDecorated>
  global_ptr<const T, IsDecorated> get_multi_ptr() const noexcept {
    return global_ptr<const T, IsDecorated>(__builtin_addressof(get()));
  }

  device_global& operator=(const T& value) noexcept {
    get() = value;
    return *this;
  }

  /// The index keeps its type, so that the built-in subscript of the converted array does not tie.
  template <typename Index, typename U = T>
  auto operator[](const Index& index) noexcept -> decltype(std::declval<U&>()[index]) {
    return get()[index];
  }
  template <typename Index, typename U = T>
  auto operator[](const Index& index) const noexcept -> decltype(std::declval<const U&>()[index]) {
    return get()[index];
  }
  T& operator->() noexcept { return get(); }
  const T& operator->() const noexcept { return get(); }

  template <typename Key>
  static constexpr bool has_property() {
    return Properties::template has_property<Key>();
  }
  template <typename Key>
  static constexpr auto get_property() {
    return Properties::template get_property<Key>();
  }

private:
  template <typename, typename>
  friend class device_global;
  friend handler;

  device_global& on_device() const noexcept {
    return *static_cast<device_global*>(__kiln_device_global(number_.value));
  }

  ::kiln_abi::global_number number_;
  T value_; ///< On the host, what each device's copy starts as.
};

#undef KILN_AT_COMPILE_TIME

template <typename T, typename Properties>
struct is_property_key_of<device_image_scope_key, device_global<T, Properties>> : std::true_type {};
template <typename T, typename Properties>
struct is_property_key_of<host_access_key, device_global<T, Properties>> : std::true_type {};

} // namespace sycl::ext::oneapi::experimental
