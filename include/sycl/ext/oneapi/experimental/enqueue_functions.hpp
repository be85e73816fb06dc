// sycl_ext_oneapi_enqueue_functions: DPC++'s names for commands that return no event.
#pragma once

#include <sycl/ext/oneapi/properties.hpp>
#include <sycl/khr/free_function_commands.hpp>

namespace sycl::ext::oneapi::experimental {

/// No property of a launch exists in Kiln, so the list must be empty.
template <typename Range, typename Properties = empty_properties_t>
class launch_config {
  static_assert(std::is_same_v<Properties, empty_properties_t>, "a launch takes no properties");
  friend sycl::detail::internals;
  Range state_;

public:
  launch_config(Range space, Properties = {}) : state_(space) {}
};

using khr::copy, khr::fill, khr::mem_advise, khr::memcpy, khr::memset, khr::prefetch, khr::submit;

template <typename Function>
event submit_with_event(const queue& target, Function&& command_group) {
  return khr::submit_tracked(target, command_group);
}

template <typename Name = sycl::detail::unnamed_kernel, typename Target, typename... Rest>
sycl::detail::if_takes_commands<Target> single_task(Target&& target, const Rest&... rest) {
  khr::launch_task<Name>(target, rest...);
}

#define KILN_LAUNCH(name, Space, space)                                                            \
  template <typename Name = sycl::detail::unnamed_kernel, typename Target, int Dimensions,         \
            typename... Rest>                                                                      \
  sycl::detail::if_takes_commands<Target> name(Target&& target, const Space& given,                \
                                               const Rest&... rest) {                              \
    sycl::detail::launch_over<Name>(target, space, rest...);                                       \
  }
KILN_LAUNCH(parallel_for, range<Dimensions>, given)
KILN_LAUNCH(parallel_for, launch_config<range<Dimensions>>, sycl::detail::internals::state(given))
KILN_LAUNCH(nd_launch, nd_range<Dimensions>, given)
KILN_LAUNCH(nd_launch, launch_config<nd_range<Dimensions>>, sycl::detail::internals::state(given))
#undef KILN_LAUNCH

template <typename Target>
sycl::detail::if_takes_commands<Target> barrier(Target&& target) {
  khr::command_barrier(target);
}
template <typename Target>
sycl::detail::if_takes_commands<Target> partial_barrier(Target&& target,
                                                        const std::vector<event>& before) {
  khr::event_barrier(target, before);
}

} // namespace sycl::ext::oneapi::experimental
