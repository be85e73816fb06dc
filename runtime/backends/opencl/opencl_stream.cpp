// Runs a queue's commands on an OpenCL command queue.
#include "opencl/opencl_stream.hpp"

#include "base/stopwatch.hpp"
#include "core/host_memory.hpp"

#include <bit>
#include <cstring>

namespace kiln::opencl {
namespace {

/// How often a stream that nobody waits for finds out how far it has come.
constexpr std::uint64_t fence_interval = 256;
constexpr std::size_t most_inline_host_bytes = std::size_t{1} << 20;
constexpr std::size_t largest_fill_pattern = 128;
constexpr std::size_t closure_alignment = 4096;

cl_ulong time_of(cl_event event, cl_profiling_info name) {
  cl_ulong time = 0;
  KILN_CL(clGetEventProfilingInfo, event, name, sizeof time, &time, nullptr);
  return time;
}

} // namespace

opencl_stream::opencl_stream(opencl_device& owner, owned<cl_command_queue> queue)
    : device_(owner), queue_(std::move(queue)),
      is_out_of_order_((query<cl_command_queue_properties>(native(), CL_QUEUE_PROPERTIES) &
                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
  device_.add_queue(native());
}

opencl_stream::~opencl_stream() { device_.remove_queue(native()); }

// Drivers fill only memory that they allocated, and take a call for each row of a copy.
bool opencl_stream::runs_on_host(const core::command& next) const {
  if (next.kind == core::action::fill) {
    return next.is_all_on_host;
  }
  const auto is_strided = [](const core::region& bytes) { return bytes.rows * bytes.slices > 1; };
  return next.kind == core::action::copy && next.is_all_on_host &&
         (!device_.shares_host_memory() || is_strided(next.source) || is_strided(next.destination));
}

bool opencl_stream::starts_quickly(const core::command& next) const {
  return !runs_on_host(next) ||
         (finished() == last_ticket_ && next.bytes <= most_inline_host_bytes);
}

void opencl_stream::start(core::command& next, bool previous_is_watched) {
  if (runs_on_host(next)) {
    run_on_host(next);
    return;
  }
  const std::lock_guard lock(mutex_);
  const auto set_ticket = [&](opencl_stream*) { last_ticket_ = next.ticket; };
  const std::unique_ptr<opencl_stream, decltype(set_ticket)> even_on_failure(this, set_ticket);
  if (previous_is_watched) {
    fence_last_command();
  }
  if (next.ticket % fence_interval == 0) {
    for (auto point = fences_.begin(); point != fences_.end() && has_passed(*point); ++point) {
    }
  }
  // A timed command's fence waits for `retire`.
  while (!fences_.empty() && fences_.front().ticket <= finished() &&
         fences_.front().host_time == 0) {
    fences_.pop_front();
  }
  // After a watched command the next is likely to be watched too, and an event beats a marker.
  const bool wants_events = next.is_timed || previous_is_watched || !next.requirements.empty() ||
                            next.ticket % fence_interval == 0;
  current_ = {wants_events ? next.ticket : 0, next.is_timed ? monotonic_nanoseconds() : 0};
  enqueue(next);
  if (current_.last) {
    fences_.push_back(std::move(current_));
  }
  // NVIDIA's driver sends each command to the device at once.
  if (!device_.is_nvidia()) {
    KILN_CL(clFlush, native());
  }
}

void opencl_stream::run_on_host(core::command& next) {
  const bool was_idle = finished() == last_ticket_;
  const cl_int status = was_idle ? CL_SUCCESS : driver_of(native()).clFinish(native());
  last_ticket_ = next.ticket;
  finish_through(next.ticket);
  check("clFinish", status);
  next.start_time = monotonic_nanoseconds();
  const std::size_t bytes = next.bytes;
  if (next.kind == core::action::fill) {
    core::fill_region(next.destination, next.pattern, 0, bytes);
  } else {
    core::for_each_run(next.destination, next.source, 0, bytes, std::memmove);
  }
  next.end_time = monotonic_nanoseconds();
}

cl_event* opencl_stream::next_event() {
  if (is_out_of_order_) {
    KILN_CL(clEnqueueBarrierWithWaitList, native(), 0, nullptr, nullptr);
  }
  if (current_.ticket == 0) {
    return nullptr;
  }
  if (!current_.first) {
    current_.first = std::move(current_.last);
  }
  return current_.last.receive();
}

void opencl_stream::enqueue(core::command& next) {
  if (next.kind == core::action::none) {
    if (next.is_timed) {
      KILN_CL(clEnqueueMarkerWithWaitList, native(), 0, nullptr, next_event());
    }
    return;
  }
  const auto claim = device_.claim_shared_memory();
  const core::region& target = next.destination;
  if (next.kind == core::action::kernel) {
    enqueue_kernel(next.launch);
  } else if (next.kind == core::action::copy) {
    core::for_each_run(target, next.source, 0, next.bytes,
                       [&](void* to, void* from, std::size_t n) { enqueue_copy(to, from, n); });
  } else if (next.kind == core::action::fill) {
    core::for_each_run(target, target, 0, next.bytes, [&](std::byte* to, void*, std::size_t n) {
      enqueue_fill(to, n, next.pattern);
    });
  } else {
    static_cast<native_action&>(*next.native).enqueue(native(), next_event());
  }
}

void opencl_stream::enqueue_kernel(const core::kernel_launch& launch) {
  auto& kernel = static_cast<opencl_kernel&>(*launch.code);
  const void* closure = launch.closure.data();
  if (kernel.artifact.closure == program::closure_passing::by_address &&
      !device_.shares_host_memory()) {
    // Commands on the queue never overlap, so one block serves them all.
    const std::size_t bytes = kernel.artifact.closure_size;
    if (bytes > closure_bytes_) {
      KILN_CL(clFinish, native());
      closure_memory_ =
          core::allocate_or_throw(device_, core::memory_kind::device, 2 * bytes, closure_alignment);
      closure_bytes_ = 2 * bytes;
    }
    enqueue_copy(closure_memory_->data, closure, bytes);
    closure = closure_memory_->data;
  }
  kernel.enqueue(native(), launch, closure, next_event());
}

void opencl_stream::enqueue_copy(void* destination, const void* source, std::size_t bytes) {
  KILN_CL(clEnqueueSVMMemcpy, native(), CL_FALSE, destination, source, bytes, 0, nullptr,
          next_event());
}

void opencl_stream::enqueue_fill(std::byte* start, std::size_t bytes,
                                 std::span<const std::byte> pattern) {
  const std::size_t size = pattern.size();
  if (std::has_single_bit(size) && size <= largest_fill_pattern &&
      reinterpret_cast<std::uintptr_t>(start) % size == 0) {
    KILN_CL(clEnqueueSVMMemFill, native(), start, pattern.data(), size, bytes, 0, nullptr,
            next_event());
    return;
  }
  // OpenCL takes no other pattern, so copy one element and keep doubling it.
  enqueue_copy(start, pattern.data(), size);
  for (std::size_t done = size; done < bytes; done *= 2) {
    enqueue_copy(start + done, start, std::min(done, bytes - done));
  }
}

void opencl_stream::fence_last_command() {
  const std::uint64_t last = last_ticket_;
  if (finished() < last && first_fence_from(last) == nullptr) {
    fence marker{last};
    KILN_CL(clEnqueueMarkerWithWaitList, native(), 0, nullptr, marker.last.receive());
    fences_.push_back(std::move(marker));
  }
}

const opencl_stream::fence* opencl_stream::first_fence_from(std::uint64_t ticket) const {
  const auto found = std::ranges::lower_bound(fences_, ticket, {}, &fence::ticket);
  return found != fences_.end() ? &*found : nullptr;
}

bool opencl_stream::has_passed(const fence& point) {
  if (point.ticket > finished() &&
      query<cl_int>(point.last.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE) {
    finish_through(point.ticket);
  }
  return point.ticket <= finished();
}

void opencl_stream::wait(std::uint64_t ticket) {
  std::unique_lock lock(mutex_);
  if (finished() >= ticket) {
    return;
  }
  const fence* point = first_fence_from(ticket);
  const std::uint64_t reached = point != nullptr ? point->ticket : last_ticket_.load();
  const owned<cl_event> event = point != nullptr ? point->last : owned<cl_event>();
  lock.unlock();

  cl_event awaited = event.get();
  const cl_icd_dispatch& driver = driver_of(native());
  const cl_int status = event ? driver.clWaitForEvents(1, &awaited) : driver.clFinish(native());
  finish_through(reached);
  check("wait for a command", status);
}

void opencl_stream::poll(std::uint64_t ticket) {
  const std::lock_guard lock(mutex_);
  if (first_fence_from(ticket) == nullptr) {
    fence_last_command();
    KILN_CL(clFlush, native());
  }
  const fence* point = first_fence_from(ticket);
  if (point != nullptr && !has_passed(*point)) {
    const auto status = query<cl_int>(point->last.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0) {
      finish_through(point->ticket);
      fail_call("command", status);
    }
  }
}

void opencl_stream::retire(core::command& done) {
  if (!done.is_timed) {
    return;
  }
  fence own;
  {
    const std::lock_guard lock(mutex_);
    for (; !fences_.empty() && fences_.front().ticket <= done.ticket; fences_.pop_front()) {
      own = std::move(fences_.front());
    }
  }
  if (done.end_time != 0) {
    return;
  }
  done.start_time = done.end_time = done.submit_time;
  if (own.ticket == done.ticket && own.host_time != 0) {
    cl_event first = own.first ? own.first.get() : own.last.get();
    const cl_ulong queued = time_of(first, CL_PROFILING_COMMAND_QUEUED);
    const cl_ulong start = time_of(first, CL_PROFILING_COMMAND_START);
    const cl_ulong end = time_of(own.last.get(), CL_PROFILING_COMMAND_END);
    // Intel's runtime gives no queueing time for a marker.
    done.start_time = device_.to_host_time(start, queued != 0 ? queued : start, own.host_time);
    done.end_time = done.start_time + (std::max(end, start) - start);
  }
}

} // namespace kiln::opencl
