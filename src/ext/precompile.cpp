// Builds a kernel in the background, for the launch that kiln::precompile describes.
#include <sycl/ext/kiln/precompile.hpp>

#include "api/extension_hooks.hpp"
#include "core/usm_table.hpp"
#include "program/registry.hpp"

#include <cstring>

namespace sycl::detail {
namespace {

namespace program = ::kiln::program;

class usm_allocations final : public program::allocation_finder {
  std::optional<program::allocation_bounds> find(const void* address) const override {
    if (const auto block = ::kiln::core::usm_table::get().find(address)) {
      return {{reinterpret_cast<std::uintptr_t>(block->start), block->bytes}};
    }
    return std::nullopt;
  }
};

} // namespace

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
        const usm_allocations allocations;
        table.get({kernel, copy.data(), codelets.get(), {}, *shape, &allocations});
      });
}

} // namespace sycl::detail
