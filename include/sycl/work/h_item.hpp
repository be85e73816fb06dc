// sycl::h_item, a work-item's place in a hierarchical kernel.
#pragma once

#include <sycl/work/item.hpp>

namespace sycl {

#define KILN_PLACE(name, member)                                                                   \
  item<Dimensions, false> get_##name() const noexcept { return member; }                           \
  range<Dimensions> get_##name##_range() const noexcept { return member.get_range(); }             \
  std::size_t get_##name##_range(int dimension) const noexcept {                                   \
    return member.get_range(dimension);                                                            \
  }                                                                                                \
  id<Dimensions> get_##name##_id() const noexcept { return member.get_id(); }                      \
  std::size_t get_##name##_id(int dimension) const noexcept { return member.get_id(dimension); }

template <int Dimensions>
class h_item {
public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

  KILN_PLACE(global, global_)
  KILN_PLACE(local, logical_)
  KILN_PLACE(logical_local, logical_)
  KILN_PLACE(physical_local, physical_)

  friend bool operator==(const h_item& lhs, const h_item& rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.logical_ == rhs.logical_ &&
           lhs.physical_ == rhs.physical_;
  }
  friend bool operator!=(const h_item& lhs, const h_item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::factory;
  using place = item<Dimensions, false>;

  h_item(const place& global, const place& logical, const place& physical) noexcept
      : global_(global), logical_(logical), physical_(physical) {}

  place global_;
  place logical_;
  place physical_;
};

#undef KILN_PLACE

} // namespace sycl
