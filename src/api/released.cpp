// What only programs that an earlier release built still call. Today's headers declare none of it.
#include "api/group_state.hpp"

#include <sycl/ext/kiln/statistics.hpp>

namespace sycl::detail {

// Release 0.1.0 amended a launch after `set_kernel`.

KILN_API void set_point_count(handler& open, std::size_t points) {
  group_of(open).request.layout.points = std::max<std::size_t>(points, 1);
}

KILN_API void collapse_groups(handler& open) {
  runtime::collapse_groups(group_of(open).request.layout);
}

/// Release 0.1.0's `statistics()`, which returned its six members by value.
using first_statistics = std::array<std::uint64_t, 6>;
KILN_API first_statistics read_first_statistics() asm("_ZN4sycl3ext4kiln10statisticsEv");

first_statistics read_first_statistics() {
  first_statistics now{};
  read_statistics(now.data(), sizeof now);
  return now;
}

} // namespace sycl::detail
