// Prepares in the background the launch that kiln::precompile describes, which leaves its code
// built.
#include <sycl/ext/kiln/precompile.hpp>

#include "api/state.hpp"
#include "ext/precompile.hpp"
#include "program/registry.hpp"
#include "schedule/known_allocations.hpp"

namespace sycl::detail {

event prepare_in_background(const queue& target, const runtime::launch_request& request) {
  runtime::device& device = state_of(target).device;
  device.check_usable();
  if (request.layout.points == 0) {
    return {};
  }
  // It is outside the queue's order, but what it throws is an asynchronous error of the queue.
  const auto task =
      detached_command(runtime::host_task{[request = request, &device,
                                           kept = request.kernel->shared_from_this()]() mutable {
                         runtime::prepare_launch(request, device, runtime::known_allocations());
                       }},
                       &device);
  task->event.sinks.push_back(state_of(target).commands->errors);
  runtime::scheduler::get().submit(*task);
  return event_of(*task);
}

event precompile_kernel(const queue& target, const kiln_abi::unit* kernel, const void* closure,
                        const std::size_t* global, const std::size_t* local) {
  ::kiln::program::kernel& built = ::kiln::program::kernel_of(*kernel);
  const ::kiln::format::record& record = built.record();
  runtime::launch_request request{.layout =
                                      runtime::lay_out(record, {record.dimensions, global, local},
                                                       state_of(target).device.info)};
  request.set_kernel(built, closure, record.closure_size);
  return prepare_in_background(target, request);
}

} // namespace sycl::detail
