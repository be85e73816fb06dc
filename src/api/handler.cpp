// A command group from its start to its submission.
#include "api/buffer_state.hpp"
#include "api/graph_state.hpp"
#include "schedule/execution.hpp"

#include <sycl/runtime/interop.hpp>

namespace sycl {

using detail::fail;
using detail::group_of;
using detail::group_state;
using kiln::runtime::command;

handler::handler(queue& owner) {
  state_.group = detail::ref<detail::counted>(group_state::make(detail::state_of(owner)));
}

handler::~handler() {
  if (state_.group) {
    group_of(*this).close();
  }
}

event handler::submit() {
  group_state& group = group_of(*this);
  if (group.graph) [[unlikely]] {
    return static_cast<detail::graph_state&>(*group.graph).launch(group);
  }
  if (detail::recording::is_any_open()) [[unlikely]] {
    if (const auto keeper = detail::recording::open_on(*group.queue)) {
      return keeper->record(group);
    }
  }
  group.finish_gathering();
  group.submit();
  group.close();
  return detail::internals::make<event>(std::move(state_.group));
}

void handler::require(detail::accessor_state* elements) {
  if (elements != nullptr) {
    detail::add_requirement(*this, *elements);
  }
}

void handler::depends_on(event before) { group_of(*this).follow(detail::command_of(before)); }

void handler::depends_on(const std::vector<event>& before) {
  for (const event& next : before) {
    depends_on(next);
  }
}

void handler::retain(detail::counted* object) {
  group_of(*this).action.retained.emplace_back(object);
}

void handler::set_host_task(detail::ref<detail::host_function> function) {
  group_of(*this).set_action(kiln::runtime::host_task{[&function = *function] {
    function.run(detail::internals::make<interop_handle>(&kiln::runtime::running_host_task()));
  }});
  retain(function.get());
}

void handler::set_native_command(detail::ref<detail::host_function> function) {
  group_state& group = group_of(*this);
  const bool is_recorded =
      detail::recording::is_any_open() && detail::recording::open_on(*group.queue);
  if (group.queue->commands->stream->takes_native_operations() && !is_recorded) {
    group.set_action(kiln::runtime::native_operation{[&function = *function, &group] {
      function.run(detail::internals::make<interop_handle>(static_cast<command*>(&group)));
    }});
  } else {
    group.set_action(kiln::runtime::host_task{[&function = *function] {
      command& task = kiln::runtime::running_host_task();
      task.owner->stream->run_natively(
          [&] { function.run(detail::internals::make<interop_handle>(&task)); });
    }});
  }
  retain(function.get());
}

backend interop_handle::get_backend() const noexcept {
  return static_cast<const command&>(*command_).event.device->platform.info.backend;
}

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle) {
  group_state& group = group_of(*this);
  if (bundle.get_context() != group.queue->context) {
    fail(errc::invalid, "the kernel bundle belongs to another context than the queue");
  }
  if (!group.constants.empty()) {
    fail(errc::invalid, "a command group that sets a specialization constant cannot use a bundle");
  }
  group.bundle = detail::internals::state(static_cast<const detail::bundle_base&>(bundle));
}

void handler::set_constant(const void* id, const void* value, std::size_t bytes) {
  constant(id);
  detail::set_constant(group_of(*this).constants, id, value, bytes);
}

const void* handler::constant(const void* id) const {
  if (group_of(*this).bundle) {
    fail(errc::invalid, "a command group that uses a kernel bundle has its specialization "
                        "constants from that bundle");
  }
  return detail::find_constant(group_of(*this).constants, id);
}

} // namespace sycl
