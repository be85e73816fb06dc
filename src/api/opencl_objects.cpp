// Converts devices, contexts, queues, events and buffers to and from OpenCL's.
#include "api/buffer_state.hpp"
#include "api/opencl_access.hpp"

#include <sycl/runtime/interop.hpp>

#include <map>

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
    if (candidate.get_backend() == backend::opencl &&
        matches(as_opencl(state_of(candidate).backend).id())) {
      return candidate;
    }
  }
  fail(errc::invalid, "Kiln cannot use this OpenCL device, or KILN_DEVICE hides it");
}

/// Each context has its own memory and compiled kernels, and is kept until the process ends.
core::device& backend_in(cl_context native, const device& member) {
  opencl_device& own = as_opencl(state_of(member).backend);
  if (own.context() == native) {
    return own;
  }
  static auto* const backends = new std::map<cl_context, std::unique_ptr<opencl_device>>;
  const std::lock_guard lock(interop_mutex);
  auto& backend = (*backends)[native];
  if (!backend) {
    backend = std::make_unique<opencl_device>(own.id(), owned<cl_context>::share(native));
  }
  return *backend;
}

cl_command_queue native_queue(const core::queue& commands, core::device& backend) {
  as_opencl(backend);
  return static_cast<const opencl_stream&>(*commands.stream).native();
}

/// Runs a blocking transfer on a queue of its own.
template <typename Transfer>
void transfer(const context& owner, Transfer enqueue) {
  opencl_device& backend = as_opencl(owner);
  cl_context native = backend.context();
  const owned queue(KILN_CL_MAKE(clCreateCommandQueue, native, backend.id(), 0));
  enqueue(queue.get());
  KILN_CL(clFinish, queue.get());
}

} // namespace

cl_platform_id unwrap(const platform& object) {
  return query<cl_platform_id>(as_opencl(state_of(object).backend).id(), CL_DEVICE_PLATFORM);
}

cl_device_id unwrap(const device& object) {
  return retained(as_opencl(state_of(object).backend).id());
}

cl_context unwrap(const context& object) { return retained(as_opencl(object).context()); }

cl_command_queue unwrap(const queue& object) {
  return retained(native_queue(*state_of(object).commands, state_of(object).backend));
}

// Most commands have no event of OpenCL's, so a user event stands in and follows the command.
std::vector<cl_event> unwrap(const event& object) {
  core::command* submitted = command_of(object);
  if (submitted == nullptr || submitted->target == nullptr) {
    return {};
  }
  cl_context context = as_opencl(*submitted->target).context();
  const std::lock_guard lock(interop_mutex);
  if (!submitted->native_events) {
    const owned stand_in(KILN_CL_MAKE(clCreateUserEvent, context));
    submitted->native_events = ref<counted>(new event_list({stand_in}));
    const auto signal = detached_command(core::action::host_task, submitted->target);
    signal->dependencies.emplace_back(submitted);
    signal->work = [stand_in] { KILN_CL(clSetUserEventStatus, stand_in.get(), CL_COMPLETE); };
    core::scheduler::get().submit(*signal);
  }
  std::vector<cl_event> events;
  for (const auto& native : static_cast<event_list&>(*submitted->native_events).kept) {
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
  const auto ids = query_list<cl_device_id>(native, CL_CONTEXT_DEVICES);
  if (ids.size() != 1) {
    fail(errc::feature_not_supported, "a context of Kiln's holds one device, not ", ids.size());
  }
  const device member = wrap(ids.front());
  return internals::make<context>(
      ref(new context_state(member, backend_in(native, member), on_error, {})));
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
  auto stream =
      std::make_unique<opencl_stream>(as_opencl(owner), owned<cl_command_queue>::share(native));
  return internals::make<queue>(
      ref(new queue_state(owner, std::move(stream), on_error, properties)));
}

event wrap(const std::vector<cl_event>& native, const context& owner) {
  const auto all = detached_command(core::action::host_task, &as_opencl(owner));
  const ref events(new event_list({}));
  all->work = [] {};
  all->native_events = ref<counted>(events.get());
  for (cl_event next : native) {
    events->kept.push_back(owned<cl_event>::share(next));
    const auto hold = detached_command(core::action::hold, all->target);
    core::scheduler::get().submit(*hold);
    const auto finish = [](cl_event, cl_int, void* held) {
      core::scheduler::get().finish(*static_cast<core::command*>(held));
    };
    KILN_CL(clSetEventCallback, next, CL_COMPLETE, finish, hold.get());
    all->dependencies.push_back(hold);
  }
  core::scheduler::get().submit(*all);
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

  const auto read = detached_command(core::action::host_task, &as_opencl(owner));
  if (core::command* before = command_of(available)) {
    read->dependencies.emplace_back(before);
  }
  read->requirements.push_back(range_of(buffer.storage, 0, bytes));
  read->requirements.back().writes = true;
  read->work = [owner, memory, bytes, contents = buffer.storage->address(nullptr)] {
    transfer(owner, [&](cl_command_queue queue) {
      KILN_CL(clEnqueueReadBuffer, queue, memory.get(), CL_TRUE, 0, bytes, contents, 0, nullptr,
              nullptr);
    });
  };
  core::scheduler::get().submit(*read);
}

} // namespace detail::opencl

namespace {

kiln::core::command& task_of(detail::counted* command) {
  return static_cast<kiln::core::command&>(*command);
}

} // namespace

backend interop_handle::get_backend() const noexcept {
  return task_of(command_).target->info.backend;
}

cl_command_queue interop_handle::opencl_queue() const {
  return detail::opencl::native_queue(*task_of(command_).owner, *task_of(command_).target);
}

cl_device_id interop_handle::opencl_device() const {
  return detail::as_opencl(*task_of(command_).target).id();
}

cl_context interop_handle::opencl_context() const {
  return detail::as_opencl(*task_of(command_).target).context();
}

// A cl_mem made on shared virtual memory uses that very memory.
cl_mem interop_handle::opencl_memory(detail::accessor_state* elements) const {
  cl_context context = opencl_context();
  kiln::core::command& task = task_of(command_);
  const auto& use = detail::requirement_for(task, elements, errc::invalid);
  const detail::owned memory(KILN_CL_MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR,
                                          use.end - use.begin,
                                          use.storage->address(use.place) + elements->offset));
  // What the task enqueued on the memory must be done before the next command takes it.
  task.epilogues.emplace_back([memory, queue = opencl_queue()] { KILN_CL(clFinish, queue); });
  return memory.get();
}

} // namespace sycl
