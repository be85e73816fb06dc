// A view of some of a vec's elements, in any order.
#pragma once

#include <sycl/numeric/vec_interface.hpp>

namespace sycl::detail {

/// The index of the fourth element of a view of three, which `hi` and `odd` reach. Writing to it
/// does nothing.
inline constexpr int no_element = -1;

template <int... I>
constexpr int nth_index(int n) {
  int index = no_element;
  ((index = n-- == 0 ? I : index), ...);
  return index;
}

/// `Element` is const in a view that can only be read.
template <typename Element, int... I>
class swizzled
    : public vec_interface<swizzled<Element, I...>, std::remove_const_t<Element>, sizeof...(I)> {
  using data_type = std::remove_const_t<Element>;
  using array = vec<data_type, sizeof...(I)>;
  static constexpr bool is_writable =
      !std::is_const_v<Element> && __builtin_popcount(((1U << (I + 1)) | ...)) == sizeof...(I);

public:
  swizzled(const swizzled&) = delete;

  constexpr Element& operator[](int index) const {
    const int place = nth_index<I...>(index);
    return data_[place == no_element ? 0 : place];
  }

  // NOLINTBEGIN(bugprone-unhandled-self-assignment): the value is read before any of it is written.
  constexpr const swizzled& operator=(const swizzled& rhs) const { return *this = array(rhs); }
  // NOLINTEND(bugprone-unhandled-self-assignment)

  template <typename T = array,
            std::enable_if_t<is_writable && array_operators::is_operand<T, array>, int> = 0>
  constexpr const swizzled& operator=(const T& rhs) const {
    const array value(rhs);
    int i = 0;
    ((I == no_element ? void(i++) : void(data_[I] = value[i++])), ...);
    return *this;
  }

  void load(std::size_t offset, const data_type* ptr) const {
    array value;
    value.load(offset, ptr);
    *this = value;
  }
  template <typename T, access::address_space Space, access::decorated IsDecorated>
  void load(std::size_t offset, multi_ptr<T, Space, IsDecorated> ptr) const {
    load(offset, ptr.get());
  }

private:
  template <typename, int>
  friend class sycl::vec;
  template <typename, int...>
  friend class swizzled;
  template <typename, typename, int>
  friend class vec_interface;

  explicit constexpr swizzled(Element* data) : data_(data) {}

  template <int... J>
  constexpr auto view() const {
    return swizzled<Element, nth_index<I...>(J)...>(data_);
  }

  Element* data_;
};

} // namespace sycl::detail
