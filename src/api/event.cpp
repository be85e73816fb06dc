// sycl::event.
#include "api/state.hpp"

namespace sycl {

using detail::command_of;
using detail::is_one_of;
using kiln::runtime::command;
using kiln::runtime::scheduler;
using kiln::runtime::stage;

namespace {

/// As `command_of`, for a question about the command's run.
command* run_of(const event& asked, const char* what_for) {
  command* submitted = command_of(asked);
  if (submitted != nullptr && submitted->event.is_recorded) {
    detail::fail(errc::invalid, "an event that was returned while a graph was recording cannot be ",
                 what_for, ", since it stands for no run; use the event of the graph's launch");
  }
  return submitted;
}

} // namespace

event::event() : handle(detail::ref<detail::counted>(new command)) {
  command_of(*this)->state = stage::complete;
}

backend event::get_backend() const noexcept {
  if (const command* submitted = command_of(*this);
      submitted != nullptr && submitted->event.device != nullptr) {
    return submitted->event.device->platform.info.backend;
  }
  try {
    return device().get_backend();
  } catch (const exception&) {
    return backend{}; // KILN_DEVICE matches nothing, and this function may not throw.
  }
}

std::vector<event> event::get_wait_list() {
  std::vector<event> events;
  if (const command* submitted = command_of(*this)) {
    for (const auto& before : scheduler::get().dependencies_of(*submitted)) {
      if (before->event.device != nullptr) {
        events.push_back(detail::event_of(*before));
      }
    }
  }
  return events;
}

void event::wait() {
  if (command* submitted = run_of(*this, "waited for")) {
    scheduler::get().wait(*submitted);
  }
}

void event::wait_and_throw() {
  wait();
  if (const command* submitted = command_of(*this)) {
    for (const auto& sink : submitted->event.sinks) {
      sink->deliver();
    }
  }
}

void event::wait(const std::vector<event>& events) {
  for (event next : events) {
    next.wait();
  }
}

void event::wait_and_throw(const std::vector<event>& events) {
  wait(events);
  for (event next : events) {
    next.wait_and_throw();
  }
}

template <typename Param>
typename Param::return_type event::get_info() const {
  command* submitted = run_of(*this, "asked for its status");
  const stage now = submitted != nullptr ? scheduler::get().poll(*submitted) : stage::complete;
  return now == stage::complete   ? info::event_command_status::complete
         : now >= stage::starting ? info::event_command_status::running
                                  : info::event_command_status::submitted;
}

KILN_INSTANTIATE(event, get_info, info::event::command_execution_status)

template <typename Param>
typename Param::return_type event::get_profiling_info() const {
  command* submitted = run_of(*this, "asked for times");
  if (submitted == nullptr || !submitted->event.is_profiled) {
    detail::fail(errc::invalid, "an event has times only if its queue was constructed with "
                                "property::queue::enable_profiling");
  }
  const command& first = submitted->event.opening ? *submitted->event.opening : *submitted;
  if (is_one_of<Param, info::event_profiling::command_submit>) {
    return first.entry.submit_time;
  }
  scheduler::get().wait(*submitted);
  return is_one_of<Param, info::event_profiling::command_start> ? first.entry.start_time
                                                                : submitted->entry.end_time;
}

KILN_INSTANTIATE(event, get_profiling_info, info::event_profiling::command_submit)
KILN_INSTANTIATE(event, get_profiling_info, info::event_profiling::command_start)
KILN_INSTANTIATE(event, get_profiling_info, info::event_profiling::command_end)

} // namespace sycl
