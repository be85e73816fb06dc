// How the headers tell the compiler plugin about kernels, their captures and device functions.
#pragma once

#include <kiln/abi/image.hpp>
#include <kiln/abi/intrinsics.hpp>

#include <cstddef>

/// Marks a kernel entry: a function template `void entry<Name, ...>(const Closure&)`. The plugin
/// outlines everything it reaches, records the layout of `Closure` and deletes the host's copy.
#define KILN_KERNEL_ENTRY __attribute__((annotate("kiln.entry")))

/// Marks a class whose objects the runtime must find in a closure, at any depth. The roles:
///  - "specialized": every byte but padding is a constant in the compiled kernel.
///  - "extent": the same, until a kernel has met too many different values; then an argument.
///  - "accessor": begins with an `kiln_abi::accessor_slot`.
///  - "codelets": begins with a pointer to a set of codelets.
#define KILN_CAPTURE(role) __attribute__((annotate("kiln.capture." role)))

// Tools that parse without the plugin, such as clangd, see an ordinary function.
#if __has_attribute(kiln_external)
#define KILN_EXTERNAL __attribute__((kiln_external))
#else
#define KILN_EXTERNAL
#endif

namespace kiln_abi {

/// The start of a buffer accessor. In its copy of a closure the runtime sets `data` from `state`.
struct accessor_slot {
  void* data;
  void* state;
};

/// What a `[[sycl::...]]` attribute on a kernel asks for.
enum class kernel_attribute : std::uint32_t {
  reqd_work_group_size,
  work_group_size_hint,
  reqd_sub_group_size,
  device_has
};

} // namespace kiln_abi

// The plugin replaces every call to these. Their arguments must be constants in the call itself.
extern "C" {
/// True in device code and false on the host. Nothing behind the untaken side of
/// `if (__kiln_on_device())` is compiled for the other, even at -O0.
bool __kiln_on_device() noexcept;

/// The unit made from `entry`, a KILN_KERNEL_ENTRY function.
const kiln_abi::unit* __kiln_describe_kernel(const void* entry, const void* name_tag,
                                             kiln_abi::launch_kind kind, int dimensions) noexcept;

/// The linker's name for `function`, a NUL, its signature and a NUL. Does not require a definition.
const char* __kiln_describe_function(const void* function) noexcept;

/// In a kernel: the value of the `specialization_id` at `id`, which has `size` bytes.
const void* __kiln_device_specialization_constant(const void* id, std::size_t size) noexcept;

/// In a kernel: the next argument of an attribute that the kernel carries.
void __kiln_device_attribute(kiln_abi::kernel_attribute attribute, std::uint64_t value) noexcept;
}

namespace kiln_abi {

/// The plugin puts a call to this first in the body of a function with a kernel attribute.
template <unsigned Attribute, auto... Values>
inline void declare_attribute() {
  if (__kiln_on_device()) {
    (__kiln_device_attribute(kernel_attribute{Attribute}, static_cast<std::uint64_t>(Values)), ...);
#ifdef KILN_WARP_SUB_GROUPS
    if constexpr (kernel_attribute{Attribute} == kernel_attribute::reqd_sub_group_size) {
      __kiln_device_prefer_warps();
    }
#endif
  }
}

} // namespace kiln_abi
