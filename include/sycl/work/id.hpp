// sycl::id, a point in an index space, and its mapping to and from a linear index.
#pragma once

#include <sycl/work/range.hpp>

namespace sycl {

template <int Dimensions, bool WithOffset>
class item;

template <int Dimensions = 1>
class id : public detail::index_array<id<Dimensions>, Dimensions> {
  using base = detail::index_array<id, Dimensions>;

public:
  constexpr id() noexcept : base() {}
  template <int N = Dimensions, std::enable_if_t<N == 1, int> = 0>
  constexpr id(std::size_t dim0) noexcept : base(dim0) {}
  template <int N = Dimensions, std::enable_if_t<N == 2, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int N = Dimensions, std::enable_if_t<N == 3, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept
      : base(dim0, dim1, dim2) {}

  constexpr id(const range<Dimensions>& extent) noexcept : base() {
    for (int d = 0; d < Dimensions; ++d)
      this->values_[d] = extent[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& point) noexcept : id(point.id_) {}

  constexpr operator detail::size_if_linear<Dimensions>() const noexcept {
    return this->values_[0];
  }
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

/// The last dimension varies fastest.
template <int Dimensions>
constexpr std::size_t linearize(const id<Dimensions>& point,
                                const range<Dimensions>& extent) noexcept {
  if constexpr (Dimensions == 1)
    return point[0];
  else if constexpr (Dimensions == 2)
    return point[0] * extent[1] + point[1];
  else
    return (point[0] * extent[1] + point[1]) * extent[2] + point[2];
}

template <int Dimensions>
constexpr id<Dimensions> delinearize(std::size_t index, const range<Dimensions>& extent) noexcept {
  if constexpr (Dimensions == 1)
    return {index};
  else if constexpr (Dimensions == 2)
    return {index / extent[1], index % extent[1]};
  else
    return {index / extent[2] / extent[1], index / extent[2] % extent[1], index % extent[2]};
}

} // namespace detail
} // namespace sycl
