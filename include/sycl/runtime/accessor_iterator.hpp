// Walks, in linear order, a box of elements inside a larger array.
#pragma once

#include <sycl/work/id.hpp>

#include <vector> // For the iterator tags and std::reverse_iterator, at less cost than <iterator>.

namespace sycl::detail {

template <typename T, int Dimensions>
class box_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  box_iterator() = default;
  box_iterator(T* first, const range<Dimensions>& box, const range<Dimensions>& array,
               difference_type position)
      : first_(first), box_(box), array_(array), position_(position) {}
  template <typename U, std::enable_if_t<std::is_same_v<const U, T>, int> = 0>
  box_iterator(const box_iterator<U, Dimensions>& other)
      : box_iterator(other.first_, other.box_, other.array_, other.position_) {}

  reference operator*() const { return (*this)[0]; }
  pointer operator->() const { return __builtin_addressof(**this); }
  reference operator[](difference_type distance) const {
    const auto index = static_cast<std::size_t>(position_ + distance);
    return first_[box_ == array_ ? index : linearize(delinearize(index, box_), array_)];
  }

  box_iterator& operator+=(difference_type distance) {
    position_ += distance;
    return *this;
  }
  box_iterator& operator-=(difference_type distance) { return *this += -distance; }
  box_iterator& operator++() { return *this += 1; }
  box_iterator& operator--() { return *this -= 1; }
  box_iterator operator++(int) { return ++*this - 1; }
  box_iterator operator--(int) { return --*this + 1; }

  friend box_iterator operator+(box_iterator it, difference_type n) { return it += n; }
  friend box_iterator operator+(difference_type n, box_iterator it) { return it += n; }
  friend box_iterator operator-(box_iterator it, difference_type n) { return it -= n; }

#define KILN_ON_POSITIONS(Result, op)                                                              \
  friend Result operator op(const box_iterator& a, const box_iterator& b) {                        \
    return a.position_ op b.position_;                                                             \
  }
  KILN_ON_POSITIONS(difference_type, -)
  KILN_ON_POSITIONS(bool, ==)
  KILN_ON_POSITIONS(bool, !=)
  KILN_ON_POSITIONS(bool, <)
  KILN_ON_POSITIONS(bool, >)
  KILN_ON_POSITIONS(bool, <=)
  KILN_ON_POSITIONS(bool, >=)
#undef KILN_ON_POSITIONS

private:
  template <typename, int>
  friend class box_iterator;

  T* first_ = nullptr;
  range<Dimensions> box_;
  range<Dimensions> array_;
  difference_type position_ = 0;
};

} // namespace sycl::detail
