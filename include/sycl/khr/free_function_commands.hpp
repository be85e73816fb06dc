// sycl_khr_free_function_commands, as the conformance suite has it: commands that return no event.
#pragma once

#include <sycl/runtime/queue.hpp>

namespace sycl {
namespace detail {

/// A queue has a shortcut for each of a handler's commands, so one function serves both.
inline queue commands_of(const queue& target) { return target; }
inline handler& commands_of(handler& target) { return target; }
template <typename Target>
using if_takes_commands = decltype(void(detail::commands_of(std::declval<Target&>())));

template <typename Function>
void with_handler(const queue& target, const Function& add_command) {
  queue(target).submit<const Function&>(add_command);
}
template <typename Function>
void with_handler(handler& target, const Function& add_command) {
  add_command(target);
}

/// `rest` is the reductions of a function object, or the arguments of a `sycl::kernel`.
template <typename Name, typename Target, typename Space, typename Kernel, typename... Rest>
void launch_over(Target& target, const Space& space, const Kernel& function, const Rest&... rest) {
  if constexpr (std::is_same_v<Kernel, kernel>) {
    detail::with_handler(target, [&](handler& group) {
      group.set_args(rest...);
      group.parallel_for(space, function);
    });
  } else {
    detail::commands_of(target).template parallel_for<Name>(space, rest..., function);
  }
}

} // namespace detail

namespace khr {

template <typename Function>
event submit_tracked(queue target, Function&& command_group) {
  return target.submit<Function&>(command_group);
}
template <typename Function>
void submit(queue target, Function&& command_group) {
  target.submit<Function&>(command_group);
}

#define KILN_COMMAND(...)                                                                          \
  template <__VA_ARGS__ typename Target>                                                           \
  detail::if_takes_commands<Target>

// There is an overload for each dimension, so that a number or a braced list converts.
#define KILN_LAUNCHES(Range, flat, grouped)                                                        \
  KILN_COMMAND(typename Kernel, typename... Rest, )                                                \
  flat(Target&& target, Range extent, const Kernel& function, const Rest&... rest) {               \
    detail::launch_over<detail::unnamed_kernel>(target, extent, function, rest...);                \
  }                                                                                                \
  KILN_COMMAND(typename Kernel, typename... Rest, )                                                \
  grouped(Target&& target, Range extent, Range group_size, const Kernel& function,                 \
          const Rest&... rest) {                                                                   \
    detail::launch_over<detail::unnamed_kernel>(target, nd_range(extent, group_size), function,    \
                                                rest...);                                          \
  }
KILN_LAUNCHES(range<1>, launch, launch_grouped)
KILN_LAUNCHES(range<2>, launch, launch_grouped)
KILN_LAUNCHES(range<3>, launch, launch_grouped)
KILN_LAUNCHES(range<1>, launch_reduce, launch_grouped_reduce)
KILN_LAUNCHES(range<2>, launch_reduce, launch_grouped_reduce)
KILN_LAUNCHES(range<3>, launch_reduce, launch_grouped_reduce)
#undef KILN_LAUNCHES

KILN_COMMAND(typename Name = detail::unnamed_kernel, typename Kernel, typename... Arguments, )
launch_task(Target&& target, const Kernel& function, const Arguments&... arguments) {
  if constexpr (std::is_same_v<Kernel, kernel>) {
    detail::launch_over<Name>(target, range<1>(1), function, arguments...);
  } else {
    detail::commands_of(target).template single_task<Name>(function, arguments...);
  }
}

// These take what the queue's or the handler's member of the same name does.
#define KILN_FORWARD(name)                                                                         \
  KILN_COMMAND(typename... Arguments, )                                                            \
  name(Target&& target, Arguments&&... arguments) {                                                \
    detail::commands_of(target).name(std::forward<Arguments>(arguments)...);                       \
  }
KILN_FORWARD(memcpy)
KILN_FORWARD(memset)
KILN_FORWARD(copy)
KILN_FORWARD(prefetch)
KILN_FORWARD(mem_advise)
KILN_FORWARD(update_host)
#undef KILN_FORWARD

/// For a caller that names `T`.
KILN_COMMAND(typename T, )
copy(Target&& target, const std::remove_reference_t<T>* from, std::remove_reference_t<T>* to,
     std::size_t count) {
  detail::commands_of(target).copy(from, to, count);
}

/// The pattern converts to the type of the elements, where a queue's `fill` goes by its own.
KILN_COMMAND(typename T, )
fill(Target&& target, T* to, const std::remove_cv_t<T>& pattern, std::size_t count) {
  detail::commands_of(target).fill(to, pattern, count);
}
KILN_COMMAND(KILN_ACCESSOR_PARAMETERS(D), )
fill(Target&& target, KILN_ACCESSOR(D) to, const std::remove_const_t<DT>& pattern) {
  detail::commands_of(target).fill(to, pattern);
}

KILN_COMMAND()
command_barrier(Target&& target) {
  detail::with_handler(target, [](handler& group) { group.ext_oneapi_barrier(); });
}
KILN_COMMAND()
event_barrier(Target&& target, const std::vector<event>& before) {
  detail::with_handler(target, [&](handler& group) { group.ext_oneapi_barrier(before); });
}
#undef KILN_COMMAND

} // namespace khr
} // namespace sycl
