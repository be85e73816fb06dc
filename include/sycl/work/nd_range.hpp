// sycl::nd_range, an index space cut into work-groups.
#pragma once

#include <sycl/work/id.hpp>

namespace sycl {

template <int Dimensions = 1>
class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  constexpr nd_range(range<Dimensions> global_size, range<Dimensions> local_size,
                     id<Dimensions> offset = {}) noexcept
      : global_(global_size), local_(local_size), offset_(offset) {}

  constexpr range<Dimensions> get_global_range() const noexcept { return global_; }
  constexpr range<Dimensions> get_local_range() const noexcept { return local_; }
  constexpr id<Dimensions> get_offset() const noexcept { return offset_; }

  /// Zero where the local size is.
  constexpr range<Dimensions> get_group_range() const noexcept {
    range<Dimensions> groups;
    for (int d = 0; d < Dimensions; ++d)
      groups[d] = local_[d] == 0 ? 0 : global_[d] / local_[d];
    return groups;
  }

  friend constexpr bool operator==(const nd_range& lhs, const nd_range& rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.local_ == rhs.local_ && lhs.offset_ == rhs.offset_;
  }
  friend constexpr bool operator!=(const nd_range& lhs, const nd_range& rhs) noexcept {
    return !(lhs == rhs);
  }

private:
  range<Dimensions> global_;
  range<Dimensions> local_;
  id<Dimensions> offset_;
};

} // namespace sycl
