// Binds codelets to a kernel for one launch.
#pragma once

#include <sycl/ext/kiln/codelet.hpp>
#include <sycl/runtime/device_copyable.hpp>
#include <sycl/work/embedded_properties.hpp>

namespace sycl::ext::kiln {

/// A kernel function object that is called as `Kernel` is.
template <typename Kernel>
struct linked_kernel {
  Kernel kernel;
  detail::codelet_handle codelets;

  template <typename... Args, typename Same = Kernel>
  auto operator()(Args&&... args) const
      -> decltype(std::declval<const Same&>()(static_cast<Args&&>(args)...)) {
    if constexpr (detail::embeds_properties<Kernel>)
      detail::declare_embedded_properties<Kernel>();
    return kernel(static_cast<Args&&>(args)...);
  }
};

/// A codelet's definition wins over the program's. Two codelets that define one function are an
/// error, which the submission throws.
template <typename Kernel>
linked_kernel<Kernel> link(const Kernel& kernel, const std::vector<codelet>& codelets) {
  return {kernel, detail::codelet_handle(codelets)};
}

template <typename Kernel, typename... Codelets,
          typename = std::enable_if_t<(std::is_same_v<Codelets, codelet> && ...)>>
linked_kernel<Kernel> link(const Kernel& kernel, const Codelets&... codelets) {
  if constexpr (sizeof...(Codelets) == 1)
    return {kernel, detail::codelet_handle(codelets...)};
  else
    return kiln::link(kernel, std::vector<codelet>{codelets...});
}

/// A codelet's definition also wins over that of the kernel's own text.
KILN_API kernel link(const kernel& code, const std::vector<codelet>& codelets);

template <typename... Codelets,
          typename = std::enable_if_t<(std::is_same_v<Codelets, codelet> && ...)>>
kernel link(const kernel& code, const Codelets&... codelets) {
  return kiln::link(code, std::vector<codelet>{codelets...});
}

} // namespace sycl::ext::kiln

template <typename Kernel>
struct sycl::is_device_copyable<sycl::ext::kiln::linked_kernel<Kernel>>
    : sycl::is_device_copyable<Kernel> {};
