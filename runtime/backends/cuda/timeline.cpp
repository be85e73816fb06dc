// Times a stream's operations, on the host's clock.
#include "cuda/timeline.hpp"

#include "base/stopwatch.hpp"

#include <cmath>

namespace kiln::cuda {
namespace {

/// The driver gives milliseconds as a float, whose steps are 61 ns at one second.
constexpr std::int64_t longest_reach = 1'000'000'000;

std::int64_t nanoseconds_between(event_handle first, event_handle second) {
  float milliseconds = 0;
  KILN_CU(cuEventElapsedTime, &milliseconds, first, second);
  return std::llround(milliseconds * 1e6);
}

} // namespace

// The host's time is taken first, so that no operation seems to end later than it did.
timeline::timeline(context_handle context) : context_(context) {
  const owned<stream_handle> idle = make_native_stream(context);
  anchor_time_ = static_cast<std::int64_t>(monotonic_nanoseconds());
  anchor_ = record(idle.get());
  KILN_CU(cuEventSynchronize, anchor_.get());
}

owned<event_handle> timeline::record(stream_handle stream) const {
  owned<event_handle> event = make_event(context_, true);
  KILN_CU(cuEventRecord, event.get(), stream);
  return event;
}

void timeline::open(stream_handle stream, std::uint64_t ticket) {
  intervals_.push_back({ticket, record(stream), nullptr});
}

void timeline::close(stream_handle stream, std::uint64_t ticket) {
  if (!intervals_.empty() && intervals_.back().ticket == ticket) {
    intervals_.back().end = record(stream);
  }
}

void timeline::read(runtime::run_entry& done) {
  interval own{};
  for (; !intervals_.empty() && intervals_.front().ticket <= done.ticket; intervals_.pop_front()) {
    own = std::move(intervals_.front());
  }
  if (own.ticket != done.ticket || !own.end) {
    return;
  }
  const std::int64_t offset = nanoseconds_between(anchor_.get(), own.start.get());
  // No operation starts before it is submitted, so the anchor was later than it seemed.
  anchor_time_ = std::max(anchor_time_, static_cast<std::int64_t>(done.submit_time) - offset);
  done.start_time = anchor_time_ + offset;
  done.end_time = done.start_time +
                  std::max<std::int64_t>(nanoseconds_between(own.start.get(), own.end.get()), 0);
  if (offset > longest_reach) {
    anchor_ = std::move(own.start);
    anchor_time_ += offset;
  }
}

} // namespace kiln::cuda
