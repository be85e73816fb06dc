// What the handles of kernel bundles and kernels point to.
#pragma once

#include "api/state.hpp"
#include "opencl/calls.hpp"

#include <sycl/runtime/kernel_bundle.hpp>

namespace sycl::detail {

using constant_values = std::vector<kiln::program::constant_value>;
using native_programs = std::vector<kiln::opencl::owned<cl_program>>;

/// A bundle is always for the one device of its context.
struct bundle_contents final : counted {
  explicit bundle_contents(const sycl::context& owner) : context(owner) {}

  bool holds(const kiln::abi::unit& kernel) const;

  const sycl::context context;
  std::vector<const kiln::abi::unit*> kernels; ///< Sorted by `name_tag`, each once.
  constant_values constants;
  native_programs programs; ///< Those that the application made through OpenCL.
};

/// Either `unit` or `native` is set.
struct kernel_state final : counted {
  ref<bundle_contents> bundle;
  const kiln::abi::unit* unit = nullptr;
  kiln::opencl::owned<cl_kernel> native;
};

inline const kiln::abi::unit& unit_of(const kernel_id& id) {
  return *static_cast<const kiln::abi::unit*>(internals::state(id));
}

void set_constant(constant_values& values, const void* id, const void* value, std::size_t bytes);
/// The value that was set, or else the default.
const void* find_constant(const constant_values& values, const void* id);

/// Compiles or links programs as far as `state`. Linking makes one of them all.
native_programs advance_programs(native_programs programs, const context& owner,
                                 bundle_state state);

} // namespace sycl::detail
