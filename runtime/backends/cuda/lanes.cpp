// Spreads a queue's operations over several of the driver's streams.
#include "cuda/lanes.hpp"

namespace kiln::cuda {
namespace {

/// The driver has this many queues to the GPU, unless CUDA_DEVICE_MAX_CONNECTIONS says otherwise.
constexpr std::size_t hardware_queues = 8;

} // namespace

std::uint64_t lane::last_through(std::uint64_t ticket) const {
  const auto after = std::ranges::upper_bound(tickets_, ticket);
  return after != tickets_.begin() ? *std::prev(after) : 0;
}

const lane::fence* lane::first_fence_from(std::uint64_t ticket) const {
  const auto found = std::ranges::lower_bound(fences_, ticket, {}, &fence::ticket);
  return found != fences_.end() ? &*found : nullptr;
}

lane_set::lane_set(cuda_device& owner, shared_stream first, bool may_grow)
    : device_(owner), most_lanes_(may_grow ? hardware_queues : 1),
      last_(&lanes_.emplace_back(std::move(first))) {
  device_.add_stream(last_->native);
}

lane& lane_set::after_all() {
  if (!is_joined_) {
    for (lane& other : lanes_) {
      if (&other != last_ && !other.tickets_.empty()) {
        KILN_CU(cuStreamWaitEvent, last_->native.get(), fence(other).get(), 0);
      }
    }
    is_joined_ = true;
  }
  return *last_;
}

lane& lane_set::after(std::span<const std::uint64_t> tickets) {
  const auto newest_needed = [&](const lane& candidate) {
    std::uint64_t newest = 0;
    for (const std::uint64_t ticket : tickets) {
      newest = candidate.last_through(ticket) == ticket ? std::max(newest, ticket) : newest;
    }
    return newest;
  };
  // A chain of dependent commands stays on its lane, and needs no event.
  const auto continued = std::ranges::find_if(lanes_, [&](const lane& candidate) {
    return !candidate.tickets_.empty() && newest_needed(candidate) == candidate.tickets_.back();
  });
  lane& chosen = continued != lanes_.end() ? *continued : least_busy();
  for (lane& other : lanes_) {
    if (const std::uint64_t needed = newest_needed(other); needed != 0 && &other != &chosen) {
      KILN_CU(cuStreamWaitEvent, chosen.native.get(), fence_from(other, needed).get(), 0);
    }
  }
  return chosen;
}

lane& lane_set::least_busy() {
  lane& oldest = *std::ranges::min_element(lanes_, {}, [](const lane& candidate) {
    return candidate.tickets_.empty() ? 0 : candidate.tickets_.back();
  });
  if (oldest.tickets_.empty() || lanes_.size() == most_lanes_) {
    return oldest;
  }
  lane& added = lanes_.emplace_back(make_native_stream(device_.context()));
  device_.add_stream(added.native);
  return added;
}

void lane_set::add(lane& chosen, std::uint64_t ticket) {
  chosen.tickets_.push_back(ticket);
  is_joined_ &= std::exchange(last_, &chosen) == &chosen;
}

const shared_event& lane_set::fence(lane& marked) {
  return fence_from(marked, marked.tickets_.back());
}

void lane_set::fence_last() {
  if (!last_->tickets_.empty()) {
    fence(*last_);
  }
}

const shared_event& lane_set::fence_from(lane& marked, std::uint64_t ticket) {
  if (const lane::fence* found = marked.first_fence_from(ticket)) {
    return found->event;
  }
  if (spare_events_.empty()) {
    spare_events_.emplace_back(make_event(device_.context(), false));
  }
  KILN_CU(cuEventRecord, spare_events_.back().get(), marked.native.get());
  marked.fences_.push_back({marked.tickets_.back(), std::move(spare_events_.back())});
  spare_events_.pop_back();
  return marked.fences_.back().event;
}

std::vector<lane_set::wait_point> lane_set::points_for(std::uint64_t ticket) const {
  std::vector<wait_point> points;
  for (const lane& each : lanes_) {
    if (const std::uint64_t needed = each.last_through(ticket); needed != 0) {
      const lane::fence* found = each.first_fence_from(needed);
      points.push_back({each.native, found != nullptr ? found->event : nullptr});
    }
  }
  return points;
}

bool lane_set::has_reached(std::uint64_t ticket) {
  return std::ranges::all_of(lanes_, [&](lane& each) {
    const std::uint64_t needed = each.last_through(ticket);
    const status code =
        needed != 0 ? driver.cuEventQuery(fence_from(each, needed).get()) : status::success;
    if (code != status::not_ready) {
      check("command", code);
    }
    return code == status::success;
  });
}

void lane_set::forget_through(std::uint64_t ticket) {
  for (lane& each : lanes_) {
    while (!each.tickets_.empty() && each.tickets_.front() <= ticket) {
      each.tickets_.pop_front();
    }
    for (; !each.fences_.empty() && each.fences_.front().ticket <= ticket;
         each.fences_.pop_front()) {
      // One that a thread is still waiting on must not be recorded again.
      if (shared_event& passed = each.fences_.front().event; passed.use_count() == 1) {
        spare_events_.push_back(std::move(passed));
      }
    }
  }
}

} // namespace kiln::cuda
