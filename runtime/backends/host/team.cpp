// The threads' shares of a range of independent units.
#include "host/team.hpp"

#include "base/stopwatch.hpp"

#include <sycl/detail/race_detector.hpp>

#include <algorithm>

namespace kiln::host {
namespace {

bool consume(team::share& units, piece_rule pieces, unit_function work) {
  bool did_work = false;
  std::uint64_t begin = units.next.load(std::memory_order_relaxed);
  while (begin < units.end) {
    const std::uint64_t end =
        std::min(units.end, begin + std::max(pieces.least, (units.end - begin) / pieces.divisor));
    if (units.next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) {
      work(begin, end);
      did_work = true;
      begin = units.next.load(std::memory_order_relaxed);
    }
  }
  return did_work;
}

} // namespace

team::team(std::span<share> shares, std::uint64_t count, unit_function work)
    : shares_(shares), work_(work) {
  const auto boundary = [&](std::size_t i) {
    return i * (count / shares.size()) + std::min(i, count % shares.size());
  };
  for (std::size_t i = 0; i < shares.size(); ++i) {
    new (&shares[i]) share{boundary(i), boundary(i + 1)};
  }
  KILN_NOTE_ORDER(release, this);
}

void team::take_part(std::size_t own, piece_rule pieces) {
  KILN_NOTE_ORDER(acquire, this);
  const std::uint64_t start = monotonic_nanoseconds();
  bool did_work = false;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    did_work |= consume(shares_[(own + i) % shares_.size()], pieces, work_);
  }
  if (did_work) {
    cost_.fetch_add(monotonic_nanoseconds() - start, std::memory_order_relaxed);
  }
  KILN_NOTE_ORDER(release, &cost_);
}

std::uint64_t team::cost() const {
  KILN_NOTE_ORDER(acquire, &cost_);
  return cost_.load();
}

} // namespace kiln::host
