// Times a stream's operations, on the host's clock.
#pragma once

#include "cuda/calls.hpp"
#include "device/stream.hpp"

#include <deque>

namespace kiln::cuda {

/// Not thread-safe. The context must be current.
class timeline {
public:
  explicit timeline(context_handle context);

  /// Around an operation's calls. Tickets come in order.
  void open(stream_handle stream, std::uint64_t ticket);
  void close(stream_handle stream, std::uint64_t ticket);
  /// Sets the times of an entry that has finished, if it was closed.
  void read(runtime::run_entry& done);

private:
  struct interval {
    std::uint64_t ticket;
    owned<event_handle> start;
    owned<event_handle> end;
  };

  owned<event_handle> record(stream_handle stream) const;

  context_handle context_;
  std::deque<interval> intervals_;
  /// An event whose time on the host's clock is known.
  owned<event_handle> anchor_;
  std::int64_t anchor_time_ = 0;
};

} // namespace kiln::cuda
