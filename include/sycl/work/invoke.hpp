// Turns a kernel's function object into a device entry, and makes it a command group's action.
//
// Everything here is instantiated once for each kernel, so it does as little as it can.
#pragma once

#include <kiln/abi/launch.hpp>
#include <sycl/work/embedded_properties.hpp>
#include <sycl/work/nd_item.hpp>
#include <sycl/work/specialization.hpp>

#include <utility>

namespace sycl::detail {

class unnamed_kernel;

template <typename Name, typename Kernel>
using kernel_name = std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Kernel, Name>;

/// The unit made from an entry. A macro, because the plugin needs constants in the call itself.
#define KILN_DESCRIBE_KERNEL(name, kind, dimensions, ...)                                          \
  __kiln_describe_kernel(reinterpret_cast<const void*>(&__VA_ARGS__), &kernel_name_tag<name>,      \
                         ::kiln_abi::launch_kind::kind, dimensions)

/// A lighter std::is_invocable. `Void` is void.
template <typename Void, typename Kernel, typename... Args>
inline constexpr bool accepts = false;
template <typename Kernel, typename... Args>
inline constexpr bool accepts<
    decltype(void(std::declval<const Kernel&>()(std::declval<Args>()...))), Kernel, Args...> = true;

/// Calls a kernel, with a kernel_handler after `args` if it needs one, and with lvalues for
/// `auto&`.
template <typename Kernel, typename... Args>
void call_kernel(const Kernel& kernel, Args&&... args) {
  if constexpr (embeds_properties<Kernel>)
    detail::declare_embedded_properties<Kernel>();
  if constexpr (accepts<void, Kernel, Args...>)
    kernel(static_cast<Args&&>(args)...);
  else if constexpr (accepts<void, Kernel, Args..., kernel_handler>)
    kernel(static_cast<Args&&>(args)..., factory::make<kernel_handler>(nullptr));
  else if constexpr (accepts<void, Kernel, Args&...>)
    kernel(args...);
  else if constexpr (accepts<void, Kernel, Args&..., kernel_handler>)
    kernel(args..., factory::make<kernel_handler>(nullptr));
  else
    static_assert(sizeof(Kernel) == 0,
                  "a kernel must be callable as a const object, with nothing (single_task), an "
                  "item or id (range), an nd_item (nd_range) or a group (parallel_for_work_group), "
                  "then one reducer for each reduction, then optionally a kernel_handler");
}

/// Whether a range kernel takes `item<Dimensions, true>`, which is preferred, not the other kind.
template <typename Kernel, int Dimensions, typename... Reducers>
constexpr bool takes_offset_item() {
  if constexpr (accepts<void, Kernel, item<Dimensions>, Reducers&...>)
    return true;
  else
    return accepts<void, Kernel, item<Dimensions>, Reducers&..., kernel_handler> ||
           accepts<void, Kernel, item<Dimensions>&, Reducers&...> ||
           accepts<void, Kernel, item<Dimensions>&, Reducers&..., kernel_handler>;
}

template <int Dimensions, bool WithOffset = true>
item<Dimensions, WithOffset> current_item() noexcept {
  return factory::make<item<Dimensions, WithOffset>>(
      query_axes<id<Dimensions>, __kiln_device_global_id>(),
      query_axes<range<Dimensions>, __kiln_device_global_size>());
}

template <typename Name, typename Kernel>
KILN_KERNEL_ENTRY void task_entry(const Kernel& kernel) {
  if constexpr (accepts<void, Kernel> && !embeds_properties<Kernel>)
    kernel();
  else
    detail::call_kernel(kernel);
}

template <typename Name, int Dimensions, typename Kernel>
KILN_KERNEL_ENTRY void range_entry(const Kernel& kernel) {
  // The usual signature goes the short way, here and in the other entries: it compiles sooner.
  if constexpr (accepts<void, Kernel, item<Dimensions>> && !embeds_properties<Kernel>)
    kernel(current_item<Dimensions>());
  else
    detail::call_kernel(kernel,
                        current_item<Dimensions, takes_offset_item<Kernel, Dimensions>()>());
}

template <typename Name, int Dimensions, typename Kernel>
KILN_KERNEL_ENTRY void offset_entry(const Kernel& kernel) {
  const auto offset = query_axes<id<Dimensions>, __kiln_device_global_offset>();
  const auto place = current_item<Dimensions>();
  detail::call_kernel(
      kernel, factory::make<item<Dimensions>>(place.get_id() + offset, place.get_range(), offset));
}

template <typename Name, int Dimensions, typename Kernel>
KILN_KERNEL_ENTRY void nd_range_entry(const Kernel& kernel) {
  if constexpr (accepts<void, Kernel, nd_item<Dimensions>> && !embeds_properties<Kernel>)
    kernel(factory::make<nd_item<Dimensions>>(nullptr));
  else
    detail::call_kernel(kernel, factory::make<nd_item<Dimensions>>(nullptr));
}

template <int Dimensions, typename Kernel>
struct hierarchical_closure {
  struct KILN_CAPTURE("extent") group_size {
    range<Dimensions> value;
  };

  Kernel kernel;
  group_size local;
};

template <typename Name, int Dimensions, typename Kernel>
KILN_KERNEL_ENTRY void hierarchical_entry(const hierarchical_closure<Dimensions, Kernel>& closure) {
  detail::call_kernel(closure.kernel, factory::make<group<Dimensions>>(closure.local.value));
}

/// What a plain kernel over an nd_range is set with.
#ifdef KILN_PARTIAL_GROUPS
constexpr auto* set_plain_nd_range = set_kernel_with_partial_groups;
#else
constexpr auto* set_plain_nd_range = set_kernel;
#endif

template <auto* Set = set_kernel, int Dimensions>
void set_nd_range_kernel(handler& cgh, const ::kiln_abi::unit* kernel, const void* closure,
                         const nd_range<Dimensions>& space) {
  auto global = space.get_global_range();
  auto local = space.get_local_range();
  auto offset = space.get_offset();
  Set(cgh, kernel, closure, &global[0], &local[0],
      offset == id<Dimensions>() ? nullptr : &offset[0]);
}

template <typename Name = unnamed_kernel, typename Kernel>
void single_task(handler& cgh, const Kernel& kernel) {
  using name = kernel_name<Name, Kernel>;
  set_kernel(cgh, KILN_DESCRIBE_KERNEL(name, single_task, 1, task_entry<name, Kernel>),
             __builtin_addressof(kernel), nullptr, nullptr, nullptr);
}

template <typename Name = unnamed_kernel, int Dimensions, typename Kernel>
void parallel_for(handler& cgh, range<Dimensions> extent, const Kernel& kernel) {
  using name = kernel_name<Name, Kernel>;
  set_kernel(cgh,
             KILN_DESCRIBE_KERNEL(name, range, Dimensions, range_entry<name, Dimensions, Kernel>),
             __builtin_addressof(kernel), &extent[0], nullptr, nullptr);
}

template <typename Name = unnamed_kernel, int Dimensions, typename Kernel>
void parallel_for_with_offset(handler& cgh, range<Dimensions> extent, id<Dimensions> offset,
                              const Kernel& kernel) {
  using name = kernel_name<Name, Kernel>;
  set_kernel(cgh,
             KILN_DESCRIBE_KERNEL(name, range, Dimensions, offset_entry<name, Dimensions, Kernel>),
             __builtin_addressof(kernel), &extent[0], nullptr, &offset[0]);
}

template <typename Name = unnamed_kernel, int Dimensions, typename Kernel>
void parallel_for(handler& cgh, const nd_range<Dimensions>& space, const Kernel& kernel) {
  using name = kernel_name<Name, Kernel>;
  set_nd_range_kernel<set_plain_nd_range>(
      cgh,
      KILN_DESCRIBE_KERNEL(name, nd_range, Dimensions, nd_range_entry<name, Dimensions, Kernel>),
      __builtin_addressof(kernel), space);
}

/// One or more reductions, then the kernel. Defined in reduction_kernel.hpp.
template <typename Name = unnamed_kernel, typename Space, typename First, typename Second,
          typename... Rest>
void parallel_for(handler& cgh, const Space& space, const First& first, const Second& second,
                  const Rest&... rest);

/// Defined in ext/oneapi/kernel_properties.hpp.
template <typename Name = unnamed_kernel, typename Space, typename... Properties, typename Second,
          typename... Rest>
void parallel_for(handler& cgh, const Space& space, const static_properties<Properties...>& list,
                  const Second& second, const Rest&... rest);

template <int Dimensions>
constexpr range<Dimensions> unit_range = range<Dimensions>() + 1;

/// See `group::parallel_for_work_item`.
template <typename Name = unnamed_kernel, int Dimensions, typename Kernel>
void parallel_for_work_group(handler& cgh, range<Dimensions> groups, range<Dimensions> local,
                             const Kernel& kernel) {
  using name = kernel_name<Name, Kernel>;
  const hierarchical_closure<Dimensions, Kernel> closure{kernel, {local}};
  auto global = groups * local;
  set_hierarchical_kernel(cgh,
                          KILN_DESCRIBE_KERNEL(name, nd_range, Dimensions,
                                               hierarchical_entry<name, Dimensions, Kernel>),
                          &closure, &global[0], &local[0]);
}

template <typename Name = unnamed_kernel, int Dimensions, typename Kernel>
void parallel_for_work_group(handler& cgh, range<Dimensions> groups, const Kernel& kernel) {
  detail::parallel_for_work_group<Name>(cgh, groups, unit_range<Dimensions>, kernel);
}

} // namespace sycl::detail
