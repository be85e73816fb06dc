// Converts devices, contexts, queues, events and buffers to and from OpenCL's.
#include "api/buffer_state.hpp"
#include "opencl/interop/access.hpp"
#include "schedule/execution.hpp"

#include <sycl/runtime/interop.hpp>

namespace sycl {
namespace detail::opencl {
namespace {

using kiln::opencl::opencl_stream;
using kiln::opencl::query;
using kiln::opencl::query_list;
using event_list = keep_alive<std::vector<owned<cl_event>>>;
using memory_object = keep_alive<owned<cl_mem>>;

constinit std::mutex interop_mutex;

template <typename Test>
device find_device(Test matches) {
  for (const device& candidate : device::get_devices()) {
    if (candidate.get_backend() == backend::opencl && matches(as_opencl(candidate).id())) {
      return candidate;
    }
  }
  fail(errc::invalid, "Kiln cannot use this OpenCL device, or KILN_DEVICE hides it");
}

cl_command_queue native_queue(const runtime::queue& commands) {
  as_opencl(*commands.device);
  return static_cast<const opencl_stream&>(*commands.stream).native();
}

/// Runs a blocking transfer on a queue of its own.
template <typename Transfer>
void transfer(const context& owner, Transfer enqueue) {
  opencl_device& first = as_opencl(owner);
  cl_context native = first.context();
  const owned queue(KILN_CL_MAKE(clCreateCommandQueue, native, first.id(), 0));
  enqueue(queue.get());
  KILN_CL(clFinish, queue.get());
}

} // namespace

cl_platform_id unwrap(const platform& object) {
  return query<cl_platform_id>(as_opencl(object.get_devices().front()).id(), CL_DEVICE_PLATFORM);
}

cl_device_id unwrap(const device& object) { return retained(as_opencl(object).id()); }

cl_context unwrap(const context& object) { return retained(as_opencl(object).context()); }

cl_command_queue unwrap(const queue& object) {
  return retained(native_queue(*state_of(object).commands));
}

// Most commands have no event of OpenCL's, so a user event stands in and follows the command.
std::vector<cl_event> unwrap(const event& object) {
  runtime::command* submitted = command_of(object);
  if (submitted == nullptr || submitted->event.device == nullptr) {
    return {};
  }
  cl_context context = as_opencl(*submitted->event.device).context();
  const std::lock_guard lock(interop_mutex);
  if (!submitted->event.native) {
    const owned stand_in(KILN_CL_MAKE(clCreateUserEvent, context));
    submitted->event.native = ref<counted>(new event_list({stand_in}));
    const auto signal =
        detached_command(runtime::host_task{[stand_in] {
                           KILN_CL(clSetUserEventStatus, stand_in.get(), CL_COMPLETE);
                         }},
                         submitted->event.device);
    signal->dependencies.emplace_back(submitted);
    runtime::scheduler::get().submit(*signal);
  }
  std::vector<cl_event> events;
  for (const auto& native : static_cast<event_list&>(*submitted->event.native).kept) {
    events.push_back(retained(native.get()));
  }
  return events;
}

// Other buffers live in shared virtual memory, and have a cl_mem only inside a host task.
std::vector<cl_mem> unwrap(const buffer_base& object) {
  const ref<counted>& native = state_of(object).native;
  if (!native) {
    return {};
  }
  return {retained(static_cast<memory_object&>(*native).kept.get())};
}

platform wrap(cl_platform_id native) {
  return find_device([&](cl_device_id id) {
           return query<cl_platform_id>(id, CL_DEVICE_PLATFORM) == native;
         })
      .get_platform();
}

device wrap(cl_device_id native) {
  return find_device([&](cl_device_id id) { return id == native; });
}

context wrap(cl_context native, const async_handler& on_error) {
  std::vector<device> members;
  std::vector<runtime::device*> listed;
  for (cl_device_id id : query_list<cl_device_id>(native, CL_CONTEXT_DEVICES)) {
    listed.push_back(&as_opencl(members.emplace_back(wrap(id))));
  }
  auto& owner = static_cast<kiln::opencl::opencl_platform&>(listed.front()->platform);
  return internals::make<context>(
      ref(new context_state(std::move(members), owner.join_in(native, listed), on_error, {})));
}

queue wrap(cl_command_queue native, const context& owner, const async_handler& on_error) {
  check_context(owner, query<cl_context>(native, CL_QUEUE_CONTEXT));
  using sycl::property::queue::enable_profiling;
  using sycl::property::queue::in_order;
  const auto flags = query<cl_command_queue_properties>(native, CL_QUEUE_PROPERTIES);
  const bool is_timed = (flags & CL_QUEUE_PROFILING_ENABLE) != 0;
  const property_list properties =
      (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0
          ? (is_timed ? property_list(enable_profiling()) : property_list())
          : (is_timed ? property_list(in_order(), enable_profiling()) : property_list(in_order()));
  opencl_device& worker =
      as_opencl(state_of(owner).device_for(wrap(query<cl_device_id>(native, CL_QUEUE_DEVICE))));
  auto stream = std::make_unique<opencl_stream>(worker, owned<cl_command_queue>::share(native));
  return internals::make<queue>(
      ref(new queue_state(owner, worker, std::move(stream), on_error, properties)));
}

event wrap(const std::vector<cl_event>& native, const context& owner) {
  const auto all = detached_command(runtime::host_task{[] {}}, &as_opencl(owner));
  const ref events(new event_list({}));
  all->event.native = ref<counted>(events.get());
  for (cl_event next : native) {
    events->kept.push_back(owned<cl_event>::share(next));
    const auto hold = detached_command(runtime::hold{}, all->event.device);
    runtime::scheduler::get().submit(*hold);
    const auto finish = [](cl_event, cl_int, void* held) {
      runtime::scheduler::get().finish(*static_cast<runtime::command*>(held));
    };
    KILN_CL(clSetEventCallback, next, CL_COMPLETE, finish, hold.get());
    all->dependencies.push_back(hold);
  }
  runtime::scheduler::get().submit(*all);
  return event_of(*all);
}

std::size_t byte_size(cl_mem native) { return query<std::size_t>(native, CL_MEM_SIZE); }

void mirror(buffer_base& target, cl_mem native, const context& owner, event available) {
  check_context(owner, query<cl_context>(native, CL_MEM_CONTEXT));
  buffer_state& buffer = state_of(target);
  const auto memory = owned<cl_mem>::share(native);
  const std::size_t bytes = buffer.bytes;
  buffer.native = ref<counted>(new memory_object(memory));
  buffer.destination = [owner, memory, bytes](const void* contents) {
    transfer(owner, [&](cl_command_queue queue) {
      KILN_CL(clEnqueueWriteBuffer, queue, memory.get(), CL_TRUE, 0, bytes, contents, 0, nullptr,
              nullptr);
    });
  };

  const auto fill = [owner, memory, bytes, contents = buffer.storage->address(nullptr)] {
    transfer(owner, [&](cl_command_queue queue) {
      KILN_CL(clEnqueueReadBuffer, queue, memory.get(), CL_TRUE, 0, bytes, contents, 0, nullptr,
              nullptr);
    });
  };
  const auto read = detached_command(runtime::host_task{fill}, &as_opencl(owner));
  if (runtime::command* before = command_of(available)) {
    read->dependencies.emplace_back(before);
  }
  read->action.requirements.push_back(range_of(buffer.storage, 0, bytes));
  read->action.requirements.back().writes = true;
  runtime::scheduler::get().submit(*read);
}

} // namespace detail::opencl

namespace {

kiln::runtime::command& task_of(detail::counted* command) {
  return static_cast<kiln::runtime::command&>(*command);
}

} // namespace

cl_command_queue interop_handle::opencl_queue() const {
  cl_command_queue native = detail::opencl::native_queue(*task_of(command_).owner);
  lend_shared_memory_to(task_of(command_));
  return native;
}

cl_device_id interop_handle::opencl_device() const {
  return detail::as_opencl(*task_of(command_).event.device).id();
}

cl_context interop_handle::opencl_context() const {
  return detail::as_opencl(*task_of(command_).event.device).context();
}

// A cl_mem made on shared virtual memory uses that very memory.
cl_mem interop_handle::opencl_memory(detail::accessor_state* elements) const {
  cl_context context = opencl_context();
  kiln::runtime::command& task = task_of(command_);
  const auto& use = detail::requirement_for(task, elements, errc::invalid);
  const detail::owned memory(KILN_CL_MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR,
                                          use.end - use.begin, detail::address_of(use)));
  // What the task enqueued on the memory must be done before the next command takes it.
  task.action.epilogues.emplace_back(
      [memory, queue = opencl_queue()] { KILN_CL(clFinish, queue); });
  return memory.get();
}

} // namespace sycl
