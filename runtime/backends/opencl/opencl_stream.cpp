// Runs a queue's operations on an OpenCL command queue.
#include "opencl/opencl_stream.hpp"

#include "base/on_scope_exit.hpp"
#include "base/overloaded.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "memory/host_memory.hpp"

#include <bit>
#include <cstring>

namespace kiln::opencl {
namespace {

/// How often a stream that nobody waits for finds out how far it has come.
constexpr std::uint64_t fence_interval = 256;
constexpr std::size_t most_inline_host_bytes = std::size_t{1} << 20;
constexpr std::size_t largest_fill_pattern = 128;
constexpr std::size_t block_alignment = 4096;

cl_ulong time_of(cl_event event, cl_profiling_info name) {
  cl_ulong time = 0;
  KILN_CL(clGetEventProfilingInfo, event, name, sizeof time, &time, nullptr);
  return time;
}

bool has_failed(const owned<cl_event>& event) {
  return query<cl_int>(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS) < 0;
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
std::size_t opencl_stream::bytes_on_host(const runtime::operation& next) const {
  if (const auto* fill = std::get_if<runtime::fill_operation>(&next)) {
    return fill->is_all_on_host ? fill->bytes : 0;
  }
  const auto is_strided = [](const runtime::byte_box& box) { return box.rows * box.slices > 1; };
  const auto* copy = std::get_if<runtime::copy_operation>(&next);
  return copy != nullptr && copy->is_all_on_host() &&
                 (!device_.shares_host_memory() || is_strided(copy->source) ||
                  is_strided(copy->destination))
             ? copy->bytes
             : 0;
}

runtime::start_cost opencl_stream::predict(const runtime::operation& next) const {
  const std::size_t bytes = bytes_on_host(next);
  return bytes == 0 || (finished() == last_ticket_ && bytes <= most_inline_host_bytes)
             ? runtime::start_cost::brief
             : runtime::start_cost::long_lasting;
}

// Submission waits here on purpose: the program cannot know which of its memory to leave alone.
void opencl_stream::with_host_memory(const runtime::operation& work, const auto& enqueue) {
  const auto loan = device_.memory().lend(work, native());
  const on_scope_exit even_on_failure([&] {
    if (loan && std::uncaught_exceptions() != 0) {
      driver_of(native()).clFinish(native());
    }
  });
  enqueue();
  if (loan) {
    KILN_CL(clFinish, native());
  }
}

void opencl_stream::start(const runtime::operation& next, runtime::run_entry& entry) {
  if (bytes_on_host(next) != 0) {
    run_on_host(next, entry);
    return;
  }
  const on_scope_exit even_without_a_loan(
      [&] { last_ticket_.store(entry.ticket, std::memory_order_release); });
  with_host_memory(next, [&] { start_on_device(next, entry); });
}

void opencl_stream::start_on_device(const runtime::operation& next, runtime::run_entry& entry) {
  const std::lock_guard lock(mutex_);
  const on_scope_exit even_on_failure([&] {
    last_ticket_ = entry.ticket;
    entry.needs_check = !first_launches_.empty() && first_launches_.back().ticket == entry.ticket;
  });
  if (entry.previous_is_watched) {
    fence_last_command();
  }
  if (entry.ticket % fence_interval == 0) {
    for (auto point = fences_.begin(); point != fences_.end() && has_passed(*point); ++point) {
    }
  }
  std::erase_if(outgrown_, [&](const auto& block) { return block.first <= finished(); });
  // A timed command's fence waits for `read_times`.
  while (!fences_.empty() && fences_.front().ticket <= finished() &&
         fences_.front().host_time == 0) {
    fences_.pop_front();
  }
  // After a watched command the next is likely to be watched too, and an event beats a marker.
  const bool wants_events = entry.is_timed || entry.previous_is_watched || entry.is_watched ||
                            entry.ticket % fence_interval == 0;
  current_ = {wants_events ? entry.ticket : 0, entry.is_timed ? monotonic_nanoseconds() : 0};
  if (!std::holds_alternative<std::monostate>(next)) {
    device_.claim_shared_memory(next, [&](const runtime::operation& ready) {
      runtime::for_each_step(ready, [&](const auto& step) { enqueue(step); });
    });
  } else if (entry.is_timed) {
    KILN_CL(clEnqueueMarkerWithWaitList, native(), 0, nullptr, next_event());
  }
  if (current_.last) {
    fences_.push_back(std::move(current_));
  }
  if (!device_.traits.flushes_itself) {
    KILN_CL(clFlush, native());
  }
}

std::vector<owned<cl_event>> opencl_stream::first_launches_of(std::uint64_t ticket) const {
  std::vector<owned<cl_event>> events;
  for (const first_launch& each : first_launches_) {
    if (each.ticket == ticket) {
      events.push_back(each.event);
    }
  }
  return events;
}

void opencl_stream::check_run(const runtime::run_entry& done) {
  std::vector<first_launch> own;
  {
    const std::lock_guard lock(mutex_);
    for (; !first_launches_.empty() && first_launches_.front().ticket <= done.ticket;
         first_launches_.pop_front()) {
      own.push_back(std::move(first_launches_.front()));
    }
  }
  for (const auto& [ticket, code, event] : own) {
    if (has_failed(event)) {
      fail_build(device_.id(), concat("kernel '", code->name, "' for its launch"), "");
    }
    static_cast<opencl_code&>(*code).has_run = true;
  }
}

void opencl_stream::run_natively(const std::function<void()>& enqueue) {
  with_host_memory(runtime::native_operation{}, [&] {
    const auto loan = device_.lend_shared_memory();
    enqueue();
  });
  KILN_CL(clFinish, native());
}

void opencl_stream::run_on_host(const runtime::operation& next, runtime::run_entry& entry) {
  const bool was_idle = finished() == last_ticket_;
  const cl_int status = was_idle ? CL_SUCCESS : driver_of(native()).clFinish(native());
  last_ticket_ = entry.ticket;
  finish_through(entry.ticket);
  check("clFinish", status);
  entry.start_time = monotonic_nanoseconds();
  runtime::for_each_step(next, overloaded{[](const runtime::prepared_launch&) {},
                                          [](const auto& transfer) {
                                            runtime::run_on_host(transfer, 0, transfer.bytes);
                                          }});
  entry.end_time = monotonic_nanoseconds();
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

void opencl_stream::enqueue(const runtime::copy_operation& copy) {
  runtime::for_each_run(copy.destination, copy.source, 0, copy.bytes,
                        [&](void* to, void* from, std::size_t n) { enqueue_copy(to, from, n); });
}

void opencl_stream::enqueue(const runtime::fill_operation& fill) {
  runtime::for_each_run(fill.destination, fill.destination, 0, fill.bytes,
                        [&](std::byte* to, void*, std::size_t n) {
                          enqueue_fill(to, n, std::as_bytes(std::span(fill.pattern)));
                        });
}

void opencl_stream::enqueue(const runtime::prepared_launch& launch) {
  auto& kernel = static_cast<opencl_code&>(*launch.code);
  opencl_code::places memory{device_.memory(), launch.closure.data(),
                             reserve(workspace_, kernel.workspace_bytes(launch))};
  if (kernel.artifact.closure == program::closure_passing::by_address &&
      !device_.shares_host_memory()) {
    std::byte* copy = reserve(closure_memory_, kernel.artifact.closure_size);
    enqueue_copy(copy, memory.closure, kernel.artifact.closure_size);
    memory.closure = copy;
  }
  cl_event* event = next_event();
  if (!device_.traits.is_pocl || kernel.has_run.load(std::memory_order_relaxed)) {
    kernel.enqueue(native(), launch, memory, event);
    return;
  }
  first_launch watched{last_ticket_ + 1, launch.code};
  kernel.enqueue(native(), launch, memory, event != nullptr ? event : watched.event.receive());
  if (event != nullptr) {
    watched.event = current_.last;
  }
  first_launches_.push_back(std::move(watched));
}

std::byte* opencl_stream::reserve(reused_block& block, std::size_t bytes) {
  if (bytes > block.bytes) {
    outgrown_.emplace_back(last_ticket_ + 1, std::move(block.memory));
    block.bytes = 0;
    block = {runtime::allocate_or_throw(device_, runtime::memory_kind::device, 2 * bytes,
                                        block_alignment),
             2 * bytes};
  }
  return block.memory ? block.memory->data : nullptr;
}

void opencl_stream::enqueue_copy(void* destination, const void* source, std::size_t bytes) {
  device_.memory().copy(native(), CL_FALSE, destination, source, bytes, next_event());
}

void opencl_stream::enqueue_fill(std::byte* start, std::size_t bytes,
                                 std::span<const std::byte> pattern) {
  const std::size_t size = pattern.size();
  if (std::has_single_bit(size) && size <= largest_fill_pattern &&
      reinterpret_cast<std::uintptr_t>(start) % size == 0) {
    device_.memory().fill(native(), start, pattern, bytes, next_event());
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
  const std::vector<owned<cl_event>> checked_later = first_launches_of(reached);
  lock.unlock();

  cl_event awaited = event.get();
  const cl_icd_dispatch& driver = driver_of(native());
  const cl_int status = event ? driver.clWaitForEvents(1, &awaited) : driver.clFinish(native());
  finish_through(reached);
  check("wait for a command", std::ranges::any_of(checked_later, has_failed) ? CL_SUCCESS : status);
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
      const bool is_checked_later =
          std::ranges::any_of(first_launches_of(point->ticket), has_failed);
      check("command", is_checked_later ? CL_SUCCESS : status);
    }
  }
}

void opencl_stream::read_times(runtime::run_entry& done) {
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
  if (own.ticket == done.ticket && own.host_time != 0 && !has_failed(own.last) &&
      !(own.first && has_failed(own.first))) {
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
