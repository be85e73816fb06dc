// Spreads a queue's operations over several of the driver's streams, and knows how far each is.
#pragma once

#include "cuda/cuda_device.hpp"

#include <deque>

namespace kiln::cuda {

using shared_event = std::shared_ptr<CUevent_st>;

/// A stream of the driver's. An event costs a call, so one is recorded only when it is needed.
class lane {
public:
  explicit lane(shared_stream stream) : native(std::move(stream)) {}

  const shared_stream native;

private:
  friend class lane_set;

  struct fence {
    std::uint64_t ticket; ///< The last that was on the lane when the event was recorded.
    shared_event event;
  };

  /// Its last ticket up to `ticket` that is not known to have finished, or zero.
  std::uint64_t last_through(std::uint64_t ticket) const;
  const fence* first_fence_from(std::uint64_t ticket) const;

  std::deque<std::uint64_t> tickets_;
  std::deque<fence> fences_;
};

/// Not thread-safe. The context must be current.
class lane_set {
public:
  /// A wait needs no more than its lane's stream, or its event if it has one.
  struct wait_point {
    shared_stream stream;
    shared_event event;
  };

  /// Unless it is to own its streams, it has only the first lane.
  lane_set(cuda_device& owner, shared_stream first, bool may_grow);

  /// The lane for an operation that follows all others, or only `after`. It waits for those.
  lane& after_all();
  lane& after(std::span<const std::uint64_t> tickets);
  /// Notes that an operation has been enqueued. Tickets come in order.
  void add(lane& chosen, std::uint64_t ticket);
  /// Records an event behind the lane's last operation, unless there is one.
  const shared_event& fence(lane& marked);
  void fence_last();

  /// What to wait for until every operation up to `ticket` has finished.
  std::vector<wait_point> points_for(std::uint64_t ticket) const;
  /// Whether they have, without blocking.
  bool has_reached(std::uint64_t ticket);
  /// Forgets the operations up to a ticket that has finished.
  void forget_through(std::uint64_t ticket);

private:
  lane& least_busy();
  const shared_event& fence_from(lane& marked, std::uint64_t ticket);

  cuda_device& device_;
  const std::size_t most_lanes_;
  std::deque<lane> lanes_;
  lane* last_; ///< That of the last operation.
  /// Whether `last_` has waited for everything on the other lanes.
  bool is_joined_ = true;
  std::vector<shared_event> spare_events_;
};

} // namespace kiln::cuda
