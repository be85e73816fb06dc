// Whole kernels from text, and their launch.
#pragma once

#include <sycl/ext/kiln/arguments.hpp>
#include <sycl/runtime/queue.hpp>

#include <initializer_list>
#include <string>

namespace sycl::detail {
struct text_kernel_state;
}

namespace sycl::ext::kiln {

struct kernel_parameter {
  std::string name; ///< Empty if the text gives it none.
  std::string type; ///< Without typedefs, such as "const float *".
  std::size_t size;
};

/// From `codelet::kernel`. Immutable, cheap to copy, safe to share between threads and usable on
/// every device.
class KILN_API kernel {
public:
  // With no move, no kernel is ever empty.
  kernel(const kernel&) = default;
  kernel& operator=(const kernel&) = default;

  std::string name() const;
  std::vector<kernel_parameter> parameters() const;

private:
  friend detail::internals;

  kernel(detail::internals, detail::ref<detail::text_kernel_state> state)
      : state_(std::move(state)) {}

  detail::ref<detail::text_kernel_state> state_;
};

} // namespace sycl::ext::kiln

namespace sycl::detail {

/// Programs compile in this layout. The arrays are as in `set_kernel`.
struct text_launch {
  const ext::kiln::kernel* kernel;
  int dimensions;
  const std::size_t* global;
  const std::size_t* local;
  const std::size_t* offset;
  const ::kiln_abi::argument* arguments;
  std::size_t argument_count;
};

KILN_API void set_text_kernel(handler& group, const text_launch& launch);
KILN_API event precompile_text_kernel(const queue& target, const text_launch& launch);

/// Returns what `use` makes of the `text_launch`.
template <typename Use, int Dimensions, typename... Args>
auto with_launch(const Use& use, const nd_range<Dimensions>& space, const ext::kiln::kernel& kernel,
                 Args&... args) {
  auto global = space.get_global_range();
  auto local = space.get_local_range();
  auto offset = space.get_offset();
  const auto with_list = [&](const auto& list) {
    return use(
        {&kernel, Dimensions, &global[0], &local[0], &offset[0], std::data(list), list.size()});
  };
  if constexpr (sizeof...(Args) == 1 &&
                (std::is_same_v<const Args, const ext::kiln::arguments> && ...))
    return with_list(internals::state(args...));
  else
    return with_list(std::initializer_list<::kiln_abi::argument>{argument_of(decayed(args))...});
}

} // namespace sycl::detail

namespace sycl::ext::kiln {

/// Makes `code` the command group's action. `args` are its arguments, or one `arguments`. Throws
/// errc::kernel_argument, and names the parameter, if they do not suit.
template <int Dimensions, typename... Args>
void launch(handler& group, const nd_range<Dimensions>& space, const kernel& code, Args&&... args) {
  detail::with_launch([&](const detail::text_launch& all) { detail::set_text_kernel(group, all); },
                      space, code, args...);
}

template <int Dimensions, typename... Args>
event launch(queue& target, const nd_range<Dimensions>& space, const kernel& code, Args&&... args) {
  return target.submit([&](handler& group) { kiln::launch(group, space, code, args...); });
}

/// Starts to build, in the background, what the same call to `launch` would.
template <int Dimensions, typename... Args>
event precompile(const queue& target, const nd_range<Dimensions>& space, const kernel& code,
                 Args&&... args) {
  return detail::with_launch(
      [&](const detail::text_launch& all) { return detail::precompile_text_kernel(target, all); },
      space, code, args...);
}

} // namespace sycl::ext::kiln
