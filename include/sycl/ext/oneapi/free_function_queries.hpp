// sycl_ext_oneapi_free_function_queries: the calling work-item's place, in any function of a
// kernel.
#pragma once

#include <sycl/khr/work_item_queries.hpp>
#include <sycl/work/invoke.hpp>

namespace sycl::ext::oneapi {
namespace this_work_item {

template <int Dimensions>
nd_item<Dimensions> get_nd_item() {
  return khr::this_nd_item<Dimensions>();
}
template <int Dimensions>
group<Dimensions> get_work_group() {
  return khr::this_group<Dimensions>();
}
inline sycl::sub_group get_sub_group() { return khr::this_sub_group(); }

} // namespace this_work_item

namespace experimental {

using khr::this_group, khr::this_nd_item, khr::this_sub_group;

template <int Dimensions>
item<Dimensions, false> this_item() {
  return detail::current_item<Dimensions, false>();
}
template <int Dimensions>
id<Dimensions> this_id() {
  return khr::this_nd_item<Dimensions>().get_global_id();
}

} // namespace experimental
} // namespace sycl::ext::oneapi
