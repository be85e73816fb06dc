// sycl::item, a work-item's place in a range.
#pragma once

#include <sycl/work/id.hpp>

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true>
class item {
public:
  static constexpr int dimensions = Dimensions;

  item() = delete;

  id<Dimensions> get_id() const noexcept { return id_; }
  std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  range<Dimensions> get_range() const noexcept { return range_; }
  std::size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  std::size_t get_linear_id() const noexcept { return detail::linearize(id_ - offset_, range_); }

  template <bool Has = WithOffset, std::enable_if_t<Has, int> = 0>
  id<Dimensions> get_offset() const noexcept {
    return offset_;
  }

  template <bool Other, std::enable_if_t<Other && !WithOffset, int> = 0>
  operator item<Dimensions, Other>() const noexcept {
    return detail::factory::make<item<Dimensions, true>>(id_, range_);
  }
  operator detail::size_if_linear<Dimensions>() const noexcept { return id_[0]; }

  friend bool operator==(const item& lhs, const item& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.range_ == rhs.range_ && lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const item& lhs, const item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::factory;
  friend id<Dimensions>;

  /// `point` includes the offset.
  item(const id<Dimensions>& point, const range<Dimensions>& extent,
       const id<Dimensions>& offset = {}) noexcept
      : id_(point), range_(extent), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

} // namespace sycl
