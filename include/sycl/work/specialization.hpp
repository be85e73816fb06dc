// Specialization constants: their declarations, and the handler through which a kernel reads them.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/work/index_array.hpp>

namespace sycl {

/// The runtime reads the default value from the object's first bytes.
template <typename T>
class specialization_id {
public:
  using value_type = T;

  template <typename... Args, std::enable_if_t<std::is_constructible_v<T, Args...>, int> = 0>
  explicit constexpr specialization_id(Args&&... args) : default_(static_cast<Args&&>(args)...) {}

  specialization_id(const specialization_id&) = delete;
  specialization_id(specialization_id&&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;
  specialization_id& operator=(specialization_id&&) = delete;

private:
  T default_;
};

class kernel_handler {
public:
  template <auto& Id>
  typename std::remove_reference_t<decltype(Id)>::value_type get_specialization_constant() const {
    using value_type = typename std::remove_reference_t<decltype(Id)>::value_type;
    return *static_cast<const value_type*>(
        __kiln_device_specialization_constant(&Id, sizeof(value_type)));
  }

private:
  friend detail::factory;
  explicit kernel_handler(std::nullptr_t) noexcept {}
};

} // namespace sycl
