// sycl::group, a work-group, and the barriers of groups and sub-groups.
#pragma once

#include <sycl/work/atomic_fence.hpp>
#include <sycl/work/group_copy.hpp>
#include <sycl/work/h_item.hpp>
#include <sycl/work/lane_set.hpp>
#include <sycl/work/sub_group.hpp>

namespace sycl {

template <int Dimensions = 1>
class group : public detail::group_copies<group<Dimensions>> {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return id_; }
  std::size_t get_group_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return detail::linearize(id_, groups_); }

  range_type get_group_range() const noexcept { return groups_; }
  std::size_t get_group_range(int dimension) const noexcept { return groups_[dimension]; }
  std::size_t get_group_linear_range() const noexcept { return groups_.size(); }

  id_type get_local_id() const noexcept {
    return detail::query_axes<id_type, __kiln_device_local_id>();
  }
  std::size_t get_local_id(int dimension) const noexcept {
    return __kiln_device_local_id(Dimensions - 1 - dimension);
  }
  std::size_t get_local_linear_id() const noexcept {
    return detail::query_linear<Dimensions, __kiln_device_local_id, __kiln_device_local_size>();
  }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  range_type get_local_range() const noexcept { return local_; }
  std::size_t get_local_range(int dimension) const noexcept { return local_[dimension]; }
  range_type get_max_local_range() const noexcept { return local_; }
  std::size_t get_local_linear_range() const noexcept { return local_.size(); }

  /// Where one work-item of the device runs a whole hierarchical group these are plain loops, and
  /// the variables of the group's scope are shared without more ado. Elsewhere the JIT shares them.
  template <typename Function>
  void parallel_for_work_item(const Function& function) const noexcept {
    const auto visit = [&](const id_type& point) { function(work_item(point, local_, point)); };
    if (__kiln_device_spreads_items()) {
      __kiln_device_enter_items(address_of(function));
      visit(detail::query_axes<id_type, __kiln_device_item_id>());
      __kiln_device_leave_items();
    } else {
      for_each_point(local_, visit, id_type(), range_type() + 1);
    }
  }
  template <typename Function>
  void parallel_for_work_item(range_type logical, const Function& function) const noexcept {
    if (__kiln_device_spreads_items()) {
      __kiln_device_enter_items(address_of(function));
      const auto own = detail::query_axes<id_type, __kiln_device_item_id>();
      for_each_point(
          logical, [&](const id_type& point) { function(work_item(point, logical, own)); }, own,
          local_);
      __kiln_device_leave_items();
    } else {
      for_each_point(
          logical,
          [&](const id_type& point) { function(work_item(point, logical, point % local_)); },
          id_type(), range_type() + 1);
    }
  }

  // SYCL 1.2.1's names.
  id_type get_id() const noexcept { return id_; }
  std::size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return groups_ * local_; }
  std::size_t get_global_range(int dimension) const noexcept {
    return groups_[dimension] * local_[dimension];
  }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  friend bool operator==(const group& lhs, const group& rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.groups_ == rhs.groups_ && lhs.local_ == rhs.local_;
  }
  friend bool operator!=(const group& lhs, const group& rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::factory;

  explicit group(const range_type& local) noexcept
      : id_(detail::query_axes<id_type, __kiln_device_group_id>()),
        groups_(detail::query_axes<range_type, __kiln_device_group_count>()), local_(local) {}

  template <typename Function>
  static const void* address_of(const Function& function) noexcept {
    if constexpr (std::is_function_v<Function>)
      return nullptr;
    else
      return __builtin_addressof(function);
  }

  template <int Dimension = 0, typename Visit>
  static void for_each_point(const range_type& extent, const Visit& visit, id_type point,
                             range_type step) {
    if constexpr (Dimension == Dimensions) {
      visit(point);
    } else {
      for (; point[Dimension] < extent[Dimension]; point[Dimension] += step[Dimension])
        for_each_point<Dimension + 1>(extent, visit, point, step);
    }
  }

  h_item<Dimensions> work_item(const id_type& logical, const range_type& logical_range,
                               const id_type& physical) const noexcept {
    using detail::factory;
    using place = item<Dimensions, false>;
    return factory::make<h_item<Dimensions>>(
        factory::make<place>(id_ * local_ + physical, groups_ * local_),
        factory::make<place>(logical, logical_range), factory::make<place>(physical, local_));
  }

  id_type id_;
  range_type groups_;
  range_type local_;
};

template <typename T>
struct is_group : std::bool_constant<detail::is_lane_set<T> && !std::is_reference_v<T>> {};
template <int Dimensions>
struct is_group<group<Dimensions>> : std::true_type {};
template <>
struct is_group<sub_group> : std::true_type {};
template <typename T>
inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <typename Group>
using if_group = std::enable_if_t<is_group_v<std::decay_t<Group>>, int>;

template <typename Group>
inline constexpr bool is_sub_group = std::is_same_v<std::decay_t<Group>, sub_group>;

template <typename Group>
inline constexpr bool is_within_sub_group = is_sub_group<Group> || is_lane_set<Group>;

} // namespace detail

template <typename Group, detail::if_group<Group> = 0>
void group_barrier([[maybe_unused]] Group g) noexcept {
  if constexpr (detail::is_lane_set<Group>)
    detail::wait_among(lanes_of(g));
  else if constexpr (detail::is_sub_group<Group>)
    __kiln_device_sub_group_barrier();
  else
    __kiln_device_barrier();
}

template <typename Group, detail::if_group<Group> = 0>
void group_barrier(Group g, memory_scope scope) noexcept {
  const bool wider = scope > std::decay_t<Group>::fence_scope;
  if (wider)
    atomic_fence(memory_order::release, scope);
  group_barrier(g);
  if (wider)
    atomic_fence(memory_order::acquire, scope);
}

} // namespace sycl
