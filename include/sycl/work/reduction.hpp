// sycl::reduction, which describes a reduction variable to parallel_for.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/numeric/span.hpp>
#include <sycl/runtime/device_copyable.hpp>
#include <sycl/runtime/property_list.hpp>
#include <sycl/work/id.hpp>
#include <sycl/work/reducer.hpp>

namespace sycl {
namespace detail {

/// `Extent` variables of type `T` at `Target`, which is a pointer or an accessor.
template <typename Target, typename T, typename Op, bool HasIdentity, int Dimensions,
          std::size_t Extent>
struct reduction_variable {
  static_assert(is_device_copyable_v<T>, "a reduction variable must be device-copyable");
  static_assert(Extent != dynamic_extent, "a reduction over a span needs a static extent");

  using reducer_type = reducer<T, Op, Dimensions, HasIdentity>;
  using partial = typename combiner<T, Op, HasIdentity>::partial;
  static constexpr std::size_t extent = Extent;
  /// Whether a GPU's group should keep one copy, in place of one for each work-item, which would
  /// not fit its registers.
  static constexpr bool suits_sharing = Extent > 16 && HasIdentity&& is_shareable<T, Op>();
  using operation = Op;

  void store(std::size_t element, const partial& total) const {
    if constexpr (std::is_pointer_v<Target>)
      combine.store(target[element], total, overwrite);
    else
      combine.store(*target.begin(), total, overwrite);
  }

  Target target;
  combiner<T, Op, HasIdentity> combine;
  bool overwrite;
};

template <typename T>
struct same_type {
  using type = T;
};

template <int Dimensions, std::size_t Extent, typename Target, typename T, typename Op>
reduction_variable<Target, T, Op, true, Dimensions, Extent>
reduction_with(const Target& target, const T& identity, const Op& op,
               const property_list& properties) {
  return {target,
          {op, identity},
          properties.has_property<sycl::property::reduction::initialize_to_identity>()};
}

template <typename T, int Dimensions, std::size_t Extent, typename Target, typename Op>
auto reduction_without(const Target& target, const Op& op, const property_list& properties) {
  if constexpr (has_known_identity_v<Op, T>) {
    return detail::reduction_with<Dimensions, Extent>(target, known_identity_v<Op, T>, op,
                                                      properties);
  } else {
    if (properties.has_property<sycl::property::reduction::initialize_to_identity>())
      throw exception(errc::invalid, "initialize_to_identity needs an identity, and none is known "
                                     "for this operation and type: pass one to sycl::reduction");
    return reduction_variable<Target, T, Op, false, Dimensions, Extent>{target, {op}, false};
  }
}

template <typename T, int Dimensions, typename Allocator>
accessor<T, Dimensions, access_mode::read_write>
reduction_accessor(buffer<T, Dimensions, Allocator>& variable, handler& cgh) {
  if (variable.size() != 1)
    throw exception(errc::invalid, "the buffer of a reduction must have exactly one element");
  return {variable, cgh};
}

/// Keeps a property, or a list of them, from being taken for the operation.
template <typename Op>
using if_operation =
    std::enable_if_t<!is_property_v<Op> && !std::is_same_v<Op, property_list>, int>;

} // namespace detail

template <typename T, typename Op>
auto reduction(T* variable, Op op, const property_list& properties = {}) {
  return detail::reduction_without<T, 0, 1>(variable, op, properties);
}

template <typename T, typename Op, detail::if_operation<Op> = 0>
auto reduction(T* variable, const typename detail::same_type<T>::type& identity, Op op,
               const property_list& properties = {}) {
  return detail::reduction_with<0, 1>(variable, identity, op, properties);
}

template <typename T, std::size_t Extent, typename Op>
auto reduction(span<T, Extent> variables, Op op, const property_list& properties = {}) {
  return detail::reduction_without<T, 1, Extent>(variables.data(), op, properties);
}

template <typename T, std::size_t Extent, typename Op, detail::if_operation<Op> = 0>
auto reduction(span<T, Extent> variables, const typename detail::same_type<T>::type& identity,
               Op op, const property_list& properties = {}) {
  return detail::reduction_with<1, Extent>(variables.data(), identity, op, properties);
}

template <typename T, int Dimensions, typename Allocator, typename Op>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler& cgh, Op op,
               const property_list& properties = {}) {
  return detail::reduction_without<T, 0, 1>(detail::reduction_accessor(variable, cgh), op,
                                            properties);
}

template <typename T, int Dimensions, typename Allocator, typename Op, detail::if_operation<Op> = 0>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler& cgh,
               const typename detail::same_type<T>::type& identity, Op op,
               const property_list& properties = {}) {
  return detail::reduction_with<0, 1>(detail::reduction_accessor(variable, cgh), identity, op,
                                      properties);
}

} // namespace sycl
