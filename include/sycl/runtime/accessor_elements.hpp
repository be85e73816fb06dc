// What every accessor offers: subscripts, iterators and sizes.
#pragma once

#include <sycl/numeric/multi_ptr.hpp>
#include <sycl/runtime/accessor_iterator.hpp>
#include <sycl/runtime/property_list.hpp>

namespace sycl {

template <typename T, access::address_space Space>
class atomic;

namespace detail {

/// An accessor with no dimensions views the first element of a one-dimensional array.
template <int Dimensions>
inline constexpr int array_dimensions = Dimensions == 0 ? 1 : Dimensions;

template <typename T, access_mode Mode>
using accessed_type = std::conditional_t<Mode == access_mode::read, const T, T>;

/// Whether an accessor converts to one with other parameters: it may only stop writing.
template <typename FromT, access_mode FromMode, typename T, access_mode Mode>
inline constexpr bool accessor_converts =
    std::is_same_v<const FromT, const T> &&
    (FromMode == Mode || (Mode == access_mode::read && FromMode == access_mode::read_write));

/// The result of `Given` chained subscripts, fewer than `Dimensions`.
template <typename Accessor, int Dimensions, int Given>
struct partial_subscript {
  Accessor elements;
  id<Dimensions> index;

  decltype(auto) operator[](std::size_t next) const {
    id<Dimensions> longer = index;
    longer[Given] = next;
    if constexpr (Given + 1 == Dimensions) {
      return elements[longer];
    } else {
      return partial_subscript<Accessor, Dimensions, Given + 1>{elements, longer};
    }
  }
};

/// Elements at `first`, in an array of shape `array`. Owns nothing, so it is free to copy.
template <typename T, int Dimensions, access_mode Mode, access::address_space Space>
struct element_grid {
  T* first;
  range<Dimensions> array;

  decltype(auto) operator[](const id<Dimensions>& index) const {
    if constexpr (Mode == access_mode::atomic) {
      return atomic<T, Space>(
          multi_ptr<T, Space, access::decorated::legacy>(first + linearize(index, array)));
    } else {
      return first[linearize(index, array)];
    }
  }
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): the accessor classes inherit these.
/// `Window` says where the elements are: `first<T>()`, `array()`, `box()` and `count()`.
template <typename Derived, typename DataT, int Dimensions, access_mode Mode, typename Window>
class accessor_elements
    : public property_owner<accessor_elements<Derived, DataT, Dimensions, Mode, Window>> {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "an accessor has 0 to 3 dimensions");
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor of const elements must have access_mode::read");

  static constexpr int rank = array_dimensions<Dimensions>;
  static constexpr bool is_assignable =
      Dimensions == 0 && Mode != access_mode::read && Mode != access_mode::atomic;
  template <typename T>
  using iterator_of = std::conditional_t<rank == 1 || Window::is_dense, T*, box_iterator<T, rank>>;

public:
  using value_type = accessed_type<DataT, Mode>;
  using reference = value_type&;
  using const_reference = const DataT&;
  using iterator = iterator_of<value_type>;
  using const_iterator = iterator_of<const value_type>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

private:
  using element =
      std::conditional_t<Mode == access_mode::atomic, atomic<DataT, Window::space>, reference>;

public:
  friend bool operator==(const Derived& a, const Derived& b) {
    return a.state_.identity() == b.state_.identity();
  }
  friend bool operator!=(const Derived& a, const Derived& b) { return !(a == b); }

  void swap(Derived& other) { std::swap(state_, other.state_); }

  size_type size() const noexcept { return state_.count(); }
  size_type byte_size() const noexcept { return size() * sizeof(DataT); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(DataT); }
  bool empty() const noexcept { return size() == 0; }
  std::size_t get_count() const noexcept { return size(); }
  std::size_t get_size() const noexcept { return byte_size(); }
  range<rank> get_range() const { return state_.box(); }

  operator std::conditional_t<Dimensions == 0, element, no_conversion>() const {
    return grid()[id<1>()];
  }
  template <bool Enabled = is_assignable, std::enable_if_t<Enabled, int> = 0>
  const Derived& operator=(const value_type& value) const {
    *first() = value;
    return static_cast<const Derived&>(*this);
  }
  template <bool Enabled = is_assignable, std::enable_if_t<Enabled, int> = 0>
  const Derived& operator=(value_type&& value) const {
    *first() = static_cast<value_type&&>(value);
    return static_cast<const Derived&>(*this);
  }

  element operator[](std::conditional_t<Dimensions == 0, no_conversion, id<rank>> index) const {
    return grid()[index];
  }
  // A template, so that the other overload wins for an item, which converts to both.
  template <int N = Dimensions, std::enable_if_t<(N > 0), int> = 0>
  decltype(auto) operator[](std::size_t index) const {
    return partial_subscript<decltype(grid()), Dimensions, 0>{grid(), {}}[index];
  }

  iterator begin() const noexcept {
    if constexpr (std::is_pointer_v<iterator>) {
      return first();
    } else {
      return {first(), state_.box(), state_.array(), 0};
    }
  }
  iterator end() const noexcept { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

protected:
  friend internals;
  friend property_owner<accessor_elements>;

  accessor_elements() = default;
  explicit accessor_elements(Window window) : state_(static_cast<Window&&>(window)) {}

  value_type* first() const noexcept { return state_.template first<value_type>(); }
  element_grid<value_type, rank, Mode, Window::space> grid() const noexcept {
    return {first(), state_.array()};
  }
  property_list properties() const noexcept { return state_.properties(); }

  Window state_;
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

struct accessor_hash {
  template <typename Accessor>
  std::size_t operator()(const Accessor& elements) const noexcept {
    return internals::state(elements).identity();
  }
};

} // namespace detail
} // namespace sycl
