// Runs a queue's operations on the driver's streams.
#include "cuda/cuda_stream.hpp"

#include "base/error.hpp"
#include "base/on_scope_exit.hpp"
#include "base/overloaded.hpp"
#include "base/stopwatch.hpp"
#include "cuda/replay.hpp"
#include "cuda/transfers.hpp"
#include "memory/host_memory.hpp"
#include "memory/usm_table.hpp"

namespace kiln::cuda {
namespace {

using runtime::copy_operation;
using runtime::operation;
using runtime::prepared_launch;
using sequence_ref = runtime::ref<runtime::operation_sequence>;

/// With an event this often, a wait for an old command does not wait for the newest too.
constexpr std::uint64_t fence_interval = 256;
/// The driver takes a copy of so much ordinary memory at once, without waiting for the stream.
constexpr std::size_t most_inline_bytes = std::size_t{64} << 10;

/// Set while this thread is in a native operation.
thread_local std::pair<const cuda_stream*, stream_handle> running_natively;

/// The size of a copy or a fill that no device's memory takes part in, or else zero.
std::size_t bytes_on_host(const operation& next) {
  if (const auto* fill = std::get_if<runtime::fill_operation>(&next)) {
    return fill->is_all_on_host ? fill->bytes : 0;
  }
  const auto* copy = std::get_if<copy_operation>(&next);
  return copy != nullptr && copy->is_all_on_host() ? copy->bytes : 0;
}

/// Whether the driver does the copy before it returns, because the host's side is not pinned.
bool blocks_in_driver(const copy_operation& copy, const runtime::platform& own) {
  if (!copy.is_destination_on_host &&
      (!copy.is_source_on_host || copy.bytes <= most_inline_bytes)) {
    return false;
  }
  const auto block = runtime::usm_table::get().find(
      (copy.is_destination_on_host ? copy.destination : copy.source).start);
  return !block || &block->owner->platform != &own;
}

/// Whether it uses memory that it shares with the stream's other operations of the kind.
bool is_exclusive(const operation& next) {
  const auto* launch = std::get_if<prepared_launch>(&next);
  return launch != nullptr ? launch->scratch || launch->code->artifact.closure ==
                                                    program::closure_passing::by_address
                           : std::holds_alternative<sequence_ref>(next);
}

shared_stream make_own_stream(cuda_device& owner) {
  const context_scope scope(owner.context());
  return make_native_stream(owner.context());
}

} // namespace

cuda_stream::cuda_stream(cuda_device& owner, bool is_timed)
    : cuda_stream(owner, make_own_stream(owner), true, is_timed) {}

cuda_stream::cuda_stream(cuda_device& owner, stream_handle borrowed)
    : cuda_stream(owner, shared_stream(std::make_shared<char>(), borrowed), false, false) {}

cuda_stream::cuda_stream(cuda_device& owner, shared_stream first, bool may_grow, bool is_timed)
    : device_(owner), first_(std::move(first)), lanes_(owner, first_, may_grow) {
  if (is_timed) {
    const context_scope scope(owner.context());
    times_.emplace(owner.context());
  }
}

stream_handle cuda_stream::native() const {
  return running_natively.first == this ? running_natively.second : first_.get();
}

void cuda_stream::run_natively(const std::function<void()>& enqueue) {
  const context_scope scope(device_.context());
  {
    const auto loan = device_.lend_shared_memory();
    enqueue();
  }
  KILN_CU(cuStreamSynchronize, first_.get());
}

runtime::start_cost cuda_stream::predict(const operation& next) const {
  using enum runtime::start_cost;
  const auto* copy = std::get_if<copy_operation>(&next);
  std::size_t bytes = bytes_on_host(next);
  if (bytes == 0 && copy != nullptr && blocks_in_driver(*copy, device_.platform)) {
    bytes = copy->bytes;
  }
  // A small read-back is mostly waited for at once, and its waiter then makes the copy.
  return bytes > most_inline_bytes                  ? long_lasting
         : bytes != 0 && finished() != last_ticket_ ? probably_brief
                                                    : brief;
}

bool cuda_stream::runs_in_sequence(const operation& transfer) const {
  const auto* copy = std::get_if<copy_operation>(&transfer);
  return bytes_on_host(transfer) == 0 &&
         (copy == nullptr || !blocks_in_driver(*copy, device_.platform));
}

void cuda_stream::start(const operation& next, runtime::run_entry& entry) {
  const on_scope_exit even_on_failure([&] { last_ticket_ = entry.ticket; });
  if (bytes_on_host(next) != 0) {
    run_on_host(next, entry);
    return;
  }
  const context_scope scope(device_.context());
  if (!read_back(next, entry)) {
    enqueue_on_lane(next, entry);
  }
}

bool cuda_stream::read_back(const operation& next, runtime::run_entry& entry) {
  const auto* copy = std::get_if<copy_operation>(&next);
  // The wait is for every lane, so it would hold up commands that could overlap.
  if (copy == nullptr || !copy->is_destination_on_host || copy->bytes > landing::bytes ||
      copy->destination.run_bytes < copy->bytes ||
      (entry.may_overlap && finished() != last_ticket_) || copy->is_source_on_host ||
      memory_type_of(copy->destination.start) != memory_type::unknown) {
    return false;
  }
  return device_.read_backs.receive(copy->destination.start, copy->bytes, [&](std::byte* pinned) {
    copy_operation inward = *copy;
    inward.destination = runtime::byte_box::contiguous(pinned, copy->bytes);
    // Even a copy that failed in part must have left the buffer.
    try {
      enqueue_on_lane(inward, entry);
    } catch (...) {
      wait(entry.ticket);
      throw;
    }
    wait(entry.ticket);
  });
}

void cuda_stream::enqueue_on_lane(const operation& next, runtime::run_entry& entry) {
  lane& chosen = choose_lane(next, entry);
  // What was enqueued before a failure must be waited for too.
  std::exception_ptr failure;
  try {
    enqueue_all(chosen.native.get(), next);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  lanes_.add(chosen, entry.ticket);
  if (failure) {
    std::rethrow_exception(failure);
  }
  if (entry.is_timed && times_) {
    times_->close(chosen.native.get(), entry.ticket);
  }
  if (entry.ticket % fence_interval == 0) {
    lanes_.fence(chosen);
  }
}

lane& cuda_stream::choose_lane(const operation& next, runtime::run_entry& entry) {
  const std::lock_guard lock(mutex_);
  lanes_.forget_through(finished());
  if (entry.previous_is_watched) {
    lanes_.fence_last();
  }
  if (is_exclusive(next) && entry.may_overlap) {
    entry.after.push_back(std::exchange(last_exclusive_ticket_, entry.ticket));
  }
  lane& chosen = entry.may_overlap ? lanes_.after(entry.after) : lanes_.after_all();
  if (entry.is_timed && times_) {
    times_->open(chosen.native.get(), entry.ticket);
  }
  return chosen;
}

void cuda_stream::run_on_host(const operation& next, runtime::run_entry& entry) {
  wait(entry.ticket);
  entry.start_time = monotonic_nanoseconds();
  runtime::for_each_step(next, overloaded{[](const prepared_launch&) {},
                                          [](const auto& transfer) {
                                            runtime::run_on_host(transfer, 0, transfer.bytes);
                                          }});
  entry.end_time = monotonic_nanoseconds();
}

void cuda_stream::enqueue_all(stream_handle stream, const operation& next) {
  if (std::holds_alternative<std::monostate>(next)) {
    return;
  }
  if (const auto* own = std::get_if<runtime::native_operation>(&next)) {
    const auto outer = std::exchange(running_natively, {this, stream});
    const on_scope_exit even_on_failure([&] { running_natively = outer; });
    const auto loan = device_.lend_shared_memory();
    own->enqueue();
    return;
  }
  device_.claim_shared_memory(next, [&](const operation& ready) {
    if (const auto* sequence = std::get_if<sequence_ref>(&ready)) {
      enqueue_sequence(stream, **sequence);
    } else {
      enqueue_step(stream, ready);
    }
  });
}

template <typename Work>
void cuda_stream::enqueue_step(stream_handle stream, const Work& work) {
  runtime::for_each_step(
      work, overloaded{[&](const prepared_launch& launch) { enqueue_launch(stream, launch); },
                       [&](const copy_operation& copy) { enqueue(device_, stream, copy); },
                       [&](const runtime::fill_operation& fill) { enqueue(stream, fill); }});
}

void cuda_stream::enqueue_sequence(stream_handle stream, runtime::operation_sequence& sequence) {
  std::size_t next = 0;
  const auto enqueue_until = [&](std::size_t end) {
    for (; next < end; ++next) {
      enqueue_step(stream, sequence.steps[next].work);
    }
  };
  for (const replay::piece& piece : replay::pieces_for(sequence, device_)) {
    enqueue_until(piece.first_step);
    KILN_CU(cuGraphLaunch, piece.graph.get(), stream);
    next = piece.end_step;
  }
  enqueue_until(sequence.steps.size());
}

void cuda_stream::enqueue_launch(stream_handle stream, const prepared_launch& launch) {
  const auto& kernel = static_cast<const cuda_kernel&>(*launch.code);
  void* closure = kernel.artifact.closure == program::closure_passing::by_address
                      ? copy_closure(stream, launch)
                      : nullptr;
  const kernel_call call = kernel.call_for(launch, parameters_, &closure);
  static constexpr early_start early;
  const launch_config config{{call.grid[0], call.grid[1], call.grid[2]},
                             {call.block[0], call.block[1], call.block[2]},
                             call.shared_bytes,
                             stream,
                             &early,
                             kernel.artifact.awaits_previous_kernel ? 1U : 0U};
  // A launch allocates the private memory of all the threads that the GPU can hold.
  const status code = device_.with_all_memory(
      [&] { return driver.cuLaunchKernelEx(&config, call.function, call.parameters, nullptr); });
  if (code != status::success) {
    fail_call(concat("launch of kernel '", kernel.name, "'"), code);
  }
}

void* cuda_stream::copy_closure(stream_handle stream, const prepared_launch& launch) {
  const std::size_t bytes = launch.code->artifact.closure_size;
  if (bytes > closures_.bytes) {
    // This stream has waited for the last launch that used the old block.
    if (closures_.block) {
      KILN_CU(cuStreamSynchronize, stream);
    }
    constexpr std::size_t alignment = 4096;
    closures_ = {
        runtime::allocate_or_throw(device_, runtime::memory_kind::device, 2 * bytes, alignment),
        2 * bytes};
  }
  KILN_CU(cuMemcpyAsync, closures_.block->data, launch.closure.data(), bytes, stream);
  return closures_.block->data;
}

void cuda_stream::wait(std::uint64_t ticket) {
  if (finished() >= ticket) {
    return;
  }
  const on_scope_exit even_on_failure([&] { finish_through(ticket); });
  const context_scope scope(device_.context());
  std::unique_lock lock(mutex_);
  lanes_.forget_through(finished());
  const auto points = lanes_.points_for(ticket);
  lock.unlock();
  status outcome = status::success;
  for (const auto& [stream, event] : points) {
    outcome = std::max(outcome, event ? driver.cuEventSynchronize(event.get())
                                      : driver.cuStreamSynchronize(stream.get()));
  }
  check("wait for a command", outcome);
}

void cuda_stream::poll(std::uint64_t ticket) {
  const context_scope scope(device_.context());
  const std::lock_guard lock(mutex_);
  try {
    if (lanes_.has_reached(ticket)) {
      finish_through(ticket);
    }
  } catch (...) {
    finish_through(ticket);
    throw;
  }
}

void cuda_stream::read_times(runtime::run_entry& done) {
  if (done.end_time != 0) {
    return;
  }
  done.start_time = done.end_time = done.submit_time;
  const context_scope scope(device_.context());
  const std::lock_guard lock(mutex_);
  if (times_) {
    times_->read(done);
  }
}

} // namespace kiln::cuda
