// What the handles of kernel bundles and kernels point to.
#pragma once

#include "api/state.hpp"
#include "program/jit_kernel.hpp"

#include <sycl/runtime/kernel_bundle.hpp>

namespace sycl::detail {

using constant_values = std::vector<kiln::program::constant_value>;

/// A program that the application made through a back end's own API.
class native_program {
public:
  using list = std::vector<std::shared_ptr<const native_program>>;

  virtual ~native_program() = default;

  /// The back end's handle.
  virtual const void* identity() const = 0;
  /// Compiles or links the programs of `bundle`, which are all of this kind, as far as `state`.
  /// Linking makes one of them all.
  virtual list advance(const bundle_contents& bundle, bundle_state state) const = 0;
};

struct bundle_contents final : counted {
  bundle_contents(const sycl::context& owner, std::vector<sycl::device> members)
      : context(owner), devices(std::move(members)) {}

  bool holds(const kiln::program::jit_kernel& kernel) const;

  const sycl::context context;
  const std::vector<sycl::device> devices;
  std::vector<std::shared_ptr<kiln::program::jit_kernel>> kernels; ///< By `name_tag`, each once.
  constant_values constants;
  native_program::list programs;
};

struct kernel_state final : counted {
  kernel_state(ref<bundle_contents> owner, std::shared_ptr<kiln::program::kernel> held)
      : bundle(std::move(owner)), kernel(std::move(held)) {}

  const ref<bundle_contents> bundle;
  const std::shared_ptr<kiln::program::kernel> kernel;
};

inline kiln::program::jit_kernel& kernel_named_by(const kernel_id& id) {
  return *static_cast<kiln::program::jit_kernel*>(const_cast<void*>(internals::state(id)));
}

void set_constant(constant_values& values, const void* id, const void* value, std::size_t bytes);
/// The value that was set, or else the default.
const void* find_constant(const constant_values& values, const void* id);

} // namespace sycl::detail
