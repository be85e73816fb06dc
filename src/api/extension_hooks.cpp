// What Kiln's extensions need from a queue.
#include "api/extension_hooks.hpp"

#include "api/state.hpp"
#include "core/launch_plan.hpp"
#include "program/registry.hpp"

namespace sycl::detail {

kiln::program::kernel_table& kernels_of(const queue& user) {
  return state_of(user).backend.kernels();
}

std::optional<kiln::program::launch_shape> shape_of(const queue& user,
                                                    const kiln::abi::unit& kernel,
                                                    const std::size_t* global,
                                                    const std::size_t* local) {
  const kiln::format::record& described = kiln::program::record_of(kernel);
  kiln::program::launch_block block;
  kiln::program::launch_shape shape;
  const bool has_items = core::plan_launch(described, {described.dimensions, global, local},
                                           state_of(user).backend.info, block, shape);
  return has_items ? std::optional(shape) : std::nullopt;
}

event run_in_background(const queue& user, std::function<void()> work) {
  const auto task = detached_command(core::action::host_task, &state_of(user).backend);
  task->sinks.push_back(state_of(user).commands->errors);
  task->work = std::move(work);
  core::scheduler::get().submit(*task);
  return event_of(*task);
}

} // namespace sycl::detail
