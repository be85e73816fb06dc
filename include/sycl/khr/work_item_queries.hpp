// sycl_khr_work_item_queries: the calling work-item's place, in any function of an nd_range kernel.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/work/nd_item.hpp>

namespace sycl::khr {

template <int Dimensions>
nd_item<Dimensions> this_nd_item() {
  return detail::factory::make<nd_item<Dimensions>>(nullptr);
}

template <int Dimensions>
group<Dimensions> this_group() {
  return this_nd_item<Dimensions>().get_group();
}

inline sycl::sub_group this_sub_group() { return detail::sub_group_for_program(); }

} // namespace sycl::khr
