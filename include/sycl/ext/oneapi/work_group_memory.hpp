// sycl_ext_oneapi_work_group_memory: local memory that a kernel uses as the object that it holds.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/runtime/local_accessor.hpp>

namespace sycl::ext::oneapi::experimental {

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate;

template <typename DataT, typename Properties = empty_properties_t>
class work_group_memory {
  static_assert(std::is_same_v<Properties, empty_properties_t>, "it takes no properties");

  template <typename T>
  static constexpr bool is_unbounded = std::is_array_v<T> && std::extent_v<T> == 0;

public:
  using value_type = std::remove_all_extents_t<DataT>;

  work_group_memory(const indeterminate_t&) {}
  template <typename T = DataT, std::enable_if_t<!is_unbounded<T>, int> = 0>
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the two types differ for an array.
  work_group_memory(handler& group) : values_({1, sizeof(T) / sizeof(value_type)}, group) {}
  template <typename T = DataT, std::enable_if_t<is_unbounded<T>, int> = 0>
  work_group_memory(std::size_t count, handler& group)
      : values_({count, sizeof(std::remove_extent_t<T>) / sizeof(value_type)}, group) {}

  operator DataT&() const { return *operator&(); }
  DataT* operator&() const { return reinterpret_cast<DataT*>(get_multi_ptr().get()); }

  template <typename T = DataT, std::enable_if_t<!std::is_array_v<T>, int> = 0>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it assigns to what this refers to.
  const work_group_memory& operator=(const DataT& value) const {
    *operator&() = value;
    return *this;
  }

  template <access::decorated IsDecorated = access::decorated::no>
  multi_ptr<value_type, access::address_space::local_space, IsDecorated> get_multi_ptr() const {
    return values_.template get_multi_ptr<IsDecorated>();
  }

private:
  local_accessor<value_type, 2> values_;
};

} // namespace sycl::ext::oneapi::experimental
