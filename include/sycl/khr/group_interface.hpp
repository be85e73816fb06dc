// sycl_khr_group_interface: one short interface for work-groups, sub-groups and their members.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/work/group.hpp>

#include <version>
#ifdef __cpp_lib_mdspan
#include <mdspan>
#endif

namespace sycl::khr {

/// The members that follow from `extents()`. They need a standard library with <mdspan>.
#ifdef __cpp_lib_mdspan
#define KILN_EXTENT_MEMBERS(value, ...)                                                            \
  using extents_type = __VA_ARGS__;                                                                \
  using rank_type = typename extents_type::rank_type;                                              \
  constexpr extents_type extents() const noexcept { return value; }                                \
  constexpr auto extent(rank_type r) const noexcept { return extents().extent(r); }                \
  static constexpr rank_type rank() noexcept { return extents_type::rank(); }                      \
  static constexpr rank_type rank_dynamic() noexcept { return extents_type::rank_dynamic(); }      \
  static constexpr std::size_t static_extent(rank_type r) noexcept {                               \
    return extents_type::static_extent(r);                                                         \
  }
#else
#define KILN_EXTENT_MEMBERS(...)
#endif

template <int Dimensions = 1>
class work_group {
public:
  using id_type = sycl::id<Dimensions>;
  using linear_id_type = std::size_t;
  using range_type = sycl::range<Dimensions>;
  using size_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  work_group(const group<Dimensions>& whole) noexcept : group_(whole) {}
  operator group<Dimensions>() const noexcept { return group_; }

  id_type id() const noexcept { return group_.get_group_id(); }
  linear_id_type linear_id() const noexcept { return group_.get_group_linear_id(); }
  range_type range() const noexcept { return group_.get_group_range(); }
  size_type size() const noexcept { return group_.get_local_linear_range(); }
  KILN_EXTENT_MEMBERS(
      [this]<int... D>(std::integer_sequence<int, D...>) {
        return extents_type(group_.get_local_range(D)...);
      }(std::make_integer_sequence<int, Dimensions>()),
      std::dextents<std::size_t, Dimensions>)

  friend bool operator==(const work_group& a, const work_group& b) { return a.group_ == b.group_; }
  friend bool operator!=(const work_group& a, const work_group& b) { return !(a == b); }

private:
  group<Dimensions> group_;
};

class sub_group {
public:
  using id_type = sycl::id<1>;
  using linear_id_type = std::uint32_t;
  using range_type = sycl::range<1>;
  using size_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group(const sycl::sub_group& whole) noexcept : group_(whole) {}
  operator sycl::sub_group() const noexcept { return group_; }

  id_type id() const noexcept { return group_.get_group_id(); }
  linear_id_type linear_id() const noexcept { return group_.get_group_linear_id(); }
  range_type range() const noexcept { return group_.get_group_range(); }
  size_type size() const noexcept { return group_.get_local_linear_range(); }
  size_type max_size() const noexcept { return __kiln_device_sub_group_size(); }
  KILN_EXTENT_MEMBERS(extents_type(size()), std::dextents<std::uint32_t, 1>)

  friend bool operator==(const sub_group&, const sub_group&) { return true; }
  friend bool operator!=(const sub_group&, const sub_group&) { return false; }

private:
  sycl::sub_group group_;
};

template <typename ParentGroup>
class member_item {
public:
  using id_type = typename ParentGroup::id_type;
  using linear_id_type = typename ParentGroup::linear_id_type;
  using range_type = typename ParentGroup::range_type;
  using size_type = typename ParentGroup::size_type;
  static constexpr int dimensions = ParentGroup::dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  id_type id() const noexcept { return parent_.get_local_id(); }
  linear_id_type linear_id() const noexcept { return parent_.get_local_linear_id(); }
  range_type range() const noexcept { return parent_.get_local_range(); }
  constexpr size_type size() const noexcept { return 1; }
  KILN_EXTENT_MEMBERS(
      {}, std::conditional_t<dimensions == 1, std::extents<size_type, 1>,
                             std::conditional_t<dimensions == 2, std::extents<size_type, 1, 1>,
                                                std::extents<size_type, 1, 1, 1>>>)

  friend bool operator==(const member_item& a, const member_item& b) {
    return a.parent_ == b.parent_;
  }
  friend bool operator!=(const member_item& a, const member_item& b) { return !(a == b); }

private:
  friend detail::factory;
  explicit member_item(const ParentGroup& parent) noexcept : parent_(parent) {}

  std::conditional_t<std::is_same_v<ParentGroup, sub_group>, sycl::sub_group, group<dimensions>>
      parent_;
};

#undef KILN_EXTENT_MEMBERS

template <int Dimensions>
member_item<work_group<Dimensions>> get_member_item(const work_group<Dimensions>& parent) noexcept {
  return detail::factory::make<member_item<work_group<Dimensions>>>(parent);
}
template <typename Group, std::enable_if_t<std::is_same_v<Group, sub_group>, int> = 0>
member_item<Group> get_member_item(const Group& parent) noexcept {
  return detail::factory::make<member_item<Group>>(parent);
}

template <typename Group>
auto leader_of(const Group& whole) noexcept -> decltype(khr::get_member_item(whole), true) {
  return khr::get_member_item(whole).linear_id() == 0;
}
template <typename ParentGroup>
bool leader_of(const member_item<ParentGroup>&) noexcept {
  return true;
}

} // namespace sycl::khr
