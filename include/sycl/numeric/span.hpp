// A view of contiguous elements: the standard's, or the same interface under C++17.
#pragma once

#include <version>

#ifdef __cpp_lib_span

#include <span>

namespace sycl {
using std::as_bytes, std::as_writable_bytes, std::dynamic_extent, std::span;
}

#else

#include <array>
#include <cstddef>
#include <type_traits>

namespace sycl {

inline constexpr std::size_t dynamic_extent = ~std::size_t{0};

template <typename ElementType, std::size_t Extent = dynamic_extent>
class span;

namespace detail {

/// The length that a range's type fixes, if it does.
template <typename Range>
inline constexpr std::size_t extent_of = dynamic_extent;
template <typename T, std::size_t N>
inline constexpr std::size_t extent_of<T[N]> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t extent_of<std::array<T, N>> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t extent_of<span<T, N>> = N;

template <typename Range>
using range_element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <typename Range>
inline constexpr std::size_t range_extent =
    extent_of<std::remove_cv_t<std::remove_reference_t<Range>>>;

template <typename Range>
inline constexpr bool is_span = false;
template <typename T, std::size_t N>
inline constexpr bool is_span<span<T, N>> = true;

template <std::size_t Extent>
struct span_size {
  constexpr explicit span_size(std::size_t) {}
  static constexpr std::size_t value = Extent;
};

template <>
struct span_size<dynamic_extent> {
  constexpr explicit span_size(std::size_t size) : value(size) {}
  std::size_t value;
};

} // namespace detail

template <typename ElementType, std::size_t Extent>
class span {
  template <typename Range>
  static constexpr bool can_view =
      std::is_convertible_v<detail::range_element<Range> (*)[], ElementType (*)[]> &&
      (std::is_lvalue_reference_v<Range> || std::is_const_v<ElementType> ||
       detail::is_span<std::remove_cv_t<Range>>);

  template <typename Range>
  static constexpr bool size_fits =
      Extent == dynamic_extent || Extent == detail::range_extent<Range>;

public:
  using element_type = ElementType;
  using value_type = std::remove_cv_t<ElementType>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = ElementType*;
  using const_pointer = const ElementType*;
  using reference = ElementType&;
  using const_reference = const ElementType&;
  using iterator = pointer;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_type extent = Extent;

  template <size_type N = Extent, std::enable_if_t<N == 0 || N == dynamic_extent, int> = 0>
  constexpr span() noexcept : data_(nullptr), size_(0) {}
  constexpr span(pointer first, size_type count) : data_(first), size_(count) {}
  template <typename End, std::enable_if_t<std::is_convertible_v<End, const_pointer>, int> = 0>
  constexpr span(pointer first, End last) : span(first, static_cast<size_type>(last - first)) {}

  template <typename Range, typename = detail::range_element<Range>,
            std::enable_if_t<can_view<Range> && size_fits<Range>, int> = 0>
  constexpr span(Range&& range) : span(std::data(range), std::size(range)) {}
  template <typename Range, typename = detail::range_element<Range>,
            std::enable_if_t<can_view<Range> && !size_fits<Range> &&
                                 detail::range_extent<Range> == dynamic_extent,
                             int> = 0>
  constexpr explicit span(Range&& range) : span(std::data(range), std::size(range)) {}

  template <size_type Count>
  constexpr span<ElementType, Count> first() const {
    return subspan<0, Count>();
  }
  template <size_type Count>
  constexpr span<ElementType, Count> last() const {
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent>
  constexpr auto subspan() const {
    constexpr size_type rest = Extent == dynamic_extent ? Extent : Extent - Offset;
    return span<ElementType, (Count == dynamic_extent ? rest : Count)>(subspan(Offset, Count));
  }
  constexpr span<ElementType> first(size_type count) const { return {data_, count}; }
  constexpr span<ElementType> last(size_type count) const { return {end() - count, count}; }
  constexpr span<ElementType> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

  constexpr size_type size() const noexcept { return size_.value; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(ElementType); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }
  constexpr pointer data() const noexcept { return data_; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

private:
  pointer data_;
  [[no_unique_address]] detail::span_size<Extent> size_;
};

template <typename T, typename EndOrSize>
span(T*, EndOrSize) -> span<T>;
template <typename Range>
span(Range&&) -> span<detail::range_element<Range>, detail::range_extent<Range>>;

template <typename T, std::size_t N>
span<const std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_bytes(span<T, N> s) noexcept {
  return {reinterpret_cast<const std::byte*>(s.data()), s.size_bytes()};
}

template <typename T, std::size_t N, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_writable_bytes(span<T, N> s) noexcept {
  return {reinterpret_cast<std::byte*>(s.data()), s.size_bytes()};
}

} // namespace sycl

#endif
