// sycl::queue.
#include "api/group_state.hpp"
#include "api/recording.hpp"
#include "base/trace.hpp"

namespace sycl {

using detail::state_of;
using kiln::runtime::scheduler;

namespace {

context default_context(const device& target) {
  return detail::internals::make<context>(state_of(target).default_context);
}

detail::ref<detail::queue_state> make_state(const context& owner, const device& target,
                                            const async_handler& on_error,
                                            const property_list& properties) {
  kiln::runtime::device& worker = state_of(owner).device_for(target);
  worker.check_usable();
  const bool is_timed =
      properties.has_property<property::queue::enable_profiling>() || kiln::is_tracing();
  return detail::ref(
      new detail::queue_state(owner, worker, worker.make_stream(is_timed), on_error, properties));
}

} // namespace

detail::queue_state::queue_state(const sycl::context& owner, runtime::device& worker,
                                 std::unique_ptr<runtime::stream> stream,
                                 const async_handler& on_error, property_list list)
    : context(owner), device(worker), properties(std::move(list)),
      is_profiled(properties.has_property<sycl::property::queue::enable_profiling>()),
      commands(new runtime::queue(&worker, std::move(stream),
                                  properties.has_property<sycl::property::queue::in_order>(),
                                  on_error ? on_error : state_of(owner).on_error)) {
  if (!worker.limits.is_cpu) {
    group_state::lay_in_stock();
  }
}

detail::queue_state::~queue_state() {
  try {
    const ref<runtime::error_sink> errors = commands->errors;
    scheduler::get().abandon(*commands);
    errors->deliver();
  } catch (...) {
    kiln::print_error("a handler threw while its queue was destroyed", std::current_exception());
  }
}

queue::queue(const context& owner, const device& target, const async_handler& on_error,
             const property_list& properties)
    : handle(make_state(owner, target, on_error, properties)) {}
queue::queue(const context& owner, const device& target, const property_list& properties)
    : queue(owner, target, nullptr, properties) {}
queue::queue(const device& target, const async_handler& on_error, const property_list& properties)
    : queue(default_context(target), target, on_error, properties) {}
queue::queue(const device& target, const property_list& properties)
    : queue(target, nullptr, properties) {}
queue::queue(const async_handler& on_error, const property_list& properties)
    : queue(device(), on_error, properties) {}
queue::queue(const property_list& properties) : queue(device(), properties) {}

backend queue::get_backend() const noexcept { return state_->device.platform.info.backend; }
context queue::get_context() const { return state_->context; }
device queue::get_device() const { return state_of(state_->context).member_for(state_->device); }
const property_list& queue::properties() const noexcept { return state_->properties; }

template <typename Param>
typename Param::return_type queue::get_info() const {
  if constexpr (detail::is_one_of<Param, info::queue::context>) {
    return get_context();
  } else {
    return get_device();
  }
}

KILN_INSTANTIATE(queue, get_info, info::queue::context)
KILN_INSTANTIATE(queue, get_info, info::queue::device)

void queue::wait() {
  if (detail::recording::is_any_open() && detail::recording::open_on(*state_)) {
    detail::fail(errc::invalid, "a queue cannot be waited for while a graph is recording it, since "
                                "its commands do not run; wait after launching the graph");
  }
  scheduler::get().wait(*state_->commands);
}

void queue::throw_asynchronous() { state_->commands->errors->deliver(); }

void queue::wait_and_throw() {
  wait();
  throw_asynchronous();
}

} // namespace sycl
