// Some of a sub-group's work-items, which exchange values while the others are elsewhere.
#pragma once

#include <kiln/abi/text_intrinsics.hpp>
#include <sycl/work/sub_group.hpp>

#include <type_traits>

namespace sycl::detail {

/// A CPU's lanes make a call together if they reach it together. A GPU must be told which do.
inline bool names_lanes() noexcept {
  return !__kiln_device_is_cpu() && __kiln_device_sub_group_size() > 1;
}

/// A group whose members are numbered in the order of their lanes. If `Run` is not zero, they are
/// that many neighbours.
template <std::uint32_t Run>
class lane_set {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  id<1> get_group_id() const noexcept { return number_; }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_group_range() const noexcept { return siblings_; }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }

  std::uint32_t get_group_linear_id() const noexcept { return number_; }
  std::uint32_t get_group_linear_range() const noexcept { return siblings_; }
  std::uint32_t get_local_linear_id() const noexcept {
    if constexpr (Run != 0)
      return this_lane() % Run;
    else
      return members_below(this_lane());
  }
  std::uint32_t get_local_linear_range() const noexcept {
    return Run != 0 ? Run : static_cast<std::uint32_t>(__builtin_popcountll(lanes_));
  }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

protected:
  lane_set(std::uint64_t lanes, std::uint32_t number, std::uint32_t siblings) noexcept
      : lanes_(lanes), number_(number), siblings_(siblings) {}

private:
  friend std::uint64_t lanes_of(const lane_set& set) noexcept { return set.lanes_; }

  /// Some lane, if there is no such member.
  friend std::uint32_t lane_of_member(const lane_set& set, std::uint32_t member) noexcept {
    if constexpr (Run != 0)
      return this_lane() / Run * Run + member % Run;
    std::uint32_t lane = 0;
#pragma unroll
    for (std::uint32_t step = __kiln_device_sub_group_size() / 2; step > 0; step /= 2)
      lane += set.members_below(lane + step) <= member ? step : 0;
    return lane;
  }

  std::uint32_t members_below(std::uint32_t lane) const noexcept {
    return static_cast<std::uint32_t>(__builtin_popcountll(lanes_ & ((1ULL << lane) - 1)));
  }

  std::uint64_t lanes_;
  std::uint32_t number_;
  std::uint32_t siblings_;
};

template <std::uint32_t Run>
std::true_type derives_from_lane_set(const lane_set<Run>*);
std::false_type derives_from_lane_set(...);

template <typename Group>
inline constexpr bool is_lane_set =
    decltype(detail::derives_from_lane_set(static_cast<std::decay_t<Group>*>(nullptr)))::value;

/// Those of `lanes` for which `predicate` holds.
inline std::uint64_t vote_among(std::uint64_t lanes, bool predicate) noexcept {
  return lanes &
         (names_lanes()
              ? __kiln_device_sub_group_masked_ballot(static_cast<std::uint32_t>(lanes), predicate)
              : __kiln_device_sub_group_ballot(predicate));
}

inline void wait_among(std::uint64_t lanes) noexcept {
  if (names_lanes())
    __kiln_device_sub_group_masked_barrier(static_cast<std::uint32_t>(lanes));
  else
    __kiln_device_sub_group_barrier();
}

template <typename T>
T shuffle_among(std::uint64_t lanes, T value, std::uint32_t lane) noexcept {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, __builtin_addressof(value), sizeof(T));
#pragma unroll
  for (std::uint32_t& word : words)
    word = names_lanes() ? __kiln_device_sub_group_masked_shuffle(static_cast<std::uint32_t>(lanes),
                                                                  word, lane)
                         : __kiln_device_sub_group_shuffle32(word, lane);
  __builtin_memcpy(static_cast<void*>(__builtin_addressof(value)), words, sizeof(T));
  return value;
}

} // namespace sycl::detail
