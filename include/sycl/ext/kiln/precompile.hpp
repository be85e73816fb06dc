// Compiles a kernel before its launch needs it.
#pragma once

#include <sycl/runtime/queue.hpp>
#include <sycl/work/invoke.hpp>

namespace sycl::detail {

/// The arrays are as in `set_kernel`.
KILN_API event precompile_kernel(const queue& target, const ::kiln_abi::unit* kernel,
                                 const void* closure, const std::size_t* global,
                                 const std::size_t* local);

} // namespace sycl::detail

namespace sycl::ext::kiln {

/// Starts to build, in the background, what `target.parallel_for(extent, kernel)` would. The event
/// completes when it is ready. A failure goes to the queue's asynchronous handler.
template <int Dimensions, typename Kernel>
event precompile(const queue& target, range<Dimensions> extent, const Kernel& kernel) {
  using namespace detail;
  return precompile_kernel(
      target,
      KILN_DESCRIBE_KERNEL(Kernel, range, Dimensions, range_entry<Kernel, Dimensions, Kernel>),
      __builtin_addressof(kernel), &extent[0], nullptr);
}

template <typename Kernel>
event precompile(const queue& target, std::size_t extent, const Kernel& kernel) {
  return kiln::precompile(target, range<1>(extent), kernel);
}

template <int Dimensions, typename Kernel>
event precompile(const queue& target, const nd_range<Dimensions>& space, const Kernel& kernel) {
  using namespace detail;
  auto global = space.get_global_range();
  auto local = space.get_local_range();
  return precompile_kernel(target,
                           KILN_DESCRIBE_KERNEL(Kernel, nd_range, Dimensions,
                                                nd_range_entry<Kernel, Dimensions, Kernel>),
                           __builtin_addressof(kernel), &global[0], &local[0]);
}

} // namespace sycl::ext::kiln
