// Builds a kernel in the background, for the launch that kiln::precompile describes.
#include <sycl/ext/kiln/precompile.hpp>

#include "api/extension_hooks.hpp"
#include "core/known_allocations.hpp"
#include "program/registry.hpp"

#include <cstring>

namespace sycl::detail {

namespace program = ::kiln::program;

event precompile_kernel(const queue& target, const kiln_abi::unit* kernel, const void* closure,
                        const std::size_t* global, const std::size_t* local) {
  const std::optional<program::launch_shape> shape = shape_of(target, *kernel, global, local);
  if (!shape) {
    return {};
  }
  std::vector<std::byte> copy(program::launch_closure_size(*kernel));
  std::memcpy(copy.data(), closure, program::record_of(*kernel).closure_size);
  return run_in_background(
      target, [&table = kernels_of(target), kernel, copy, shape,
               codelets = program::retain_codelets(*kernel, closure)]() mutable {
        const ::kiln::core::known_allocations allocations;
        table.get({kernel, copy.data(), codelets.get(), {}, *shape, &allocations});
      });
}

} // namespace sycl::detail
