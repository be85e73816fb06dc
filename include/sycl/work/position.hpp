// Where the calling work-item is in its launch: the device's axes turned into SYCL's dimensions.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/work/id.hpp>

namespace sycl::detail {

/// The range or id that holds `Query` of each axis.
template <typename Index, auto Query>
Index query_axes() noexcept {
  if constexpr (Index::dimensions == 1)
    return {Query(0)};
  else if constexpr (Index::dimensions == 2)
    return {Query(1), Query(0)};
  else
    return {Query(2), Query(1), Query(0)};
}

template <int Dimensions, auto Position, auto Size>
std::size_t query_linear() noexcept {
  if constexpr (Dimensions == 1)
    return Position(0);
  else if constexpr (Dimensions == 2)
    return Position(1) * Size(0) + Position(0);
  else
    return (Position(2) * Size(1) + Position(1)) * Size(0) + Position(0);
}

/// These two hold in a launch of any dimensions, because unused axes have size 1.
inline std::uint32_t local_index() noexcept {
  return static_cast<std::uint32_t>(
      query_linear<3, __kiln_device_local_id, __kiln_device_local_size>());
}
inline std::uint32_t local_count() noexcept {
  return static_cast<std::uint32_t>(__kiln_device_local_size(0) * __kiln_device_local_size(1) *
                                    __kiln_device_local_size(2));
}
inline std::uint32_t this_lane() noexcept { return local_index() % __kiln_device_sub_group_size(); }

} // namespace sycl::detail
