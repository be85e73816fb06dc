// A command group from its start to its submission.
#include "api/buffer_state.hpp"
#include "api/bundle_contents.hpp"
#include "api/submission.hpp"
#include "base/trace.hpp"

#include <sycl/runtime/interop.hpp>

namespace sycl {

using detail::command_of;
using detail::fail;
using kiln::core::action;
using kiln::core::command;

kiln::core::command& detail::set_action(handler& group, action kind) {
  if (std::exchange(internals::state(group).has_action, true)) {
    fail(errc::invalid, "a command group can have only one action: a kernel, a host task or an "
                        "operation on memory");
  }
  command& result = command_of(group);
  result.kind = kind;
  return result;
}

handler::handler(queue& owner)
    : state_{&detail::state_of(owner), detail::ref<detail::counted>(command::make())} {
  command& added = command_of(*this);
  added.target = &state_.queue->backend;
  added.sinks.push_back(state_.queue->commands->errors);
}

handler::~handler() = default;

event handler::submit() {
  command& added = command_of(*this);
  if (added.launch.unit != nullptr) {
    detail::prepare_kernel(*this);
  }
  for (const detail::accessor_state* operand : state_.operands) {
    if (operand != nullptr) {
      detail::requirement_for(added, operand);
    }
  }
  added.owner = state_.queue->commands;
  added.is_profiled = state_.queue->is_profiled;
  added.is_timed = added.is_profiled || kiln::is_tracing();
  kiln::core::scheduler::get().submit(added);
  return detail::internals::make<event>(std::move(state_.command));
}

void handler::require(detail::accessor_state* elements) {
  if (elements != nullptr) {
    detail::add_requirement(*this, *elements);
  }
}

void handler::depends_on(event before) {
  command* earlier = command_of(before);
  if (earlier == nullptr) {
    return;
  }
  command& added = command_of(*this);
  if (earlier->target != nullptr) {
    added.dependencies.emplace_back(earlier);
  }
  for (const auto& sink : earlier->sinks) {
    if (!sink->is_spent() && std::ranges::find(added.sinks, sink) == added.sinks.end()) {
      added.sinks.push_back(sink);
    }
  }
}

void handler::depends_on(const std::vector<event>& before) {
  for (const event& next : before) {
    depends_on(next);
  }
}

void handler::retain(detail::counted* object) { command_of(*this).retained.emplace_back(object); }

void handler::set_host_task(detail::ref<detail::host_function> function) {
  command& task = detail::set_action(*this, action::host_task);
  retain(function.get());
  task.work = [&task, &function = *function] {
    function.run(detail::internals::make<interop_handle>(&task));
  };
}

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable>& bundle) {
  if (bundle.get_context() != state_.queue->context) {
    fail(errc::invalid, "the kernel bundle belongs to another context than the queue");
  }
  if (!command_of(*this).launch.constants.empty()) {
    fail(errc::invalid, "a command group that sets a specialization constant cannot use a bundle");
  }
  state_.bundle = detail::internals::state(static_cast<const detail::bundle_base&>(bundle));
}

void handler::set_constant(const void* id, const void* value, std::size_t bytes) {
  constant(id);
  detail::set_constant(command_of(*this).launch.constants, id, value, bytes);
}

const void* handler::constant(const void* id) const {
  if (state_.bundle) {
    fail(errc::invalid, "a command group that uses a kernel bundle has its specialization "
                        "constants from that bundle");
  }
  return detail::find_constant(command_of(*this).launch.constants, id);
}

} // namespace sycl
