// The vector of 1, 2, 3, 4, 8 or 16 elements.
#pragma once

#include <sycl/numeric/swizzle.hpp>

namespace sycl {

template <typename DataT, int NumElements>
class vec : public detail::vec_interface<vec<DataT, NumElements>, DataT, NumElements> {
  static_assert(detail::is_vec_size(NumElements), "a vec has 1, 2, 3, 4, 8 or 16 elements");
  static constexpr int capacity = detail::padded_size(NumElements);

public:
  using kiln_mask = vec<detail::signed_of_size<sizeof(DataT)>, NumElements>;
  template <typename T>
  using kiln_rebind = vec<T, NumElements>;
  template <std::size_t N>
  using kiln_resize = vec<DataT, static_cast<int>(N)>;

  vec() = default;

  template <int N = NumElements, std::enable_if_t<(N > 1), int> = 0>
  explicit constexpr vec(const DataT& arg) : data_{} {
    *this = arg;
  }

  template <
      typename... ArgTN,
      std::enable_if_t<(detail::elements_given<vec, ArgTN>() + ... + 0) == NumElements, int> = 0>
  constexpr vec(const ArgTN&... args) : data_{} {
    DataT* next = data_;
    ((next = detail::append_elements(next, args)), ...);
  }

  template <typename T, std::enable_if_t<std::is_convertible_v<const T&, DataT>, int> = 0>
  constexpr vec& operator=(const T& rhs) {
    const auto value = static_cast<DataT>(rhs);
    KILN_FOR_ELEMENTS(i, NumElements) { data_[i] = value; }
    return *this;
  }

  constexpr DataT& operator[](int index) { return data_[index]; }
  constexpr const DataT& operator[](int index) const { return data_[index]; }

  void load(std::size_t offset, const DataT* ptr) {
    KILN_FOR_ELEMENTS(i, NumElements) { data_[i] = ptr[offset * NumElements + i]; }
  }
  template <typename T, access::address_space Space, access::decorated IsDecorated>
  void load(std::size_t offset, multi_ptr<T, Space, IsDecorated> ptr) {
    load(offset, ptr.get());
  }

private:
  friend class detail::vec_interface<vec, DataT, NumElements>;

  template <int... I>
  constexpr auto view() {
    return detail::swizzled<DataT, I...>(data_);
  }
  template <int... I>
  constexpr auto view() const {
    return detail::swizzled<const DataT, I...>(data_);
  }

  alignas(sizeof(DataT) * capacity < 64 ? sizeof(DataT) * capacity : 64) DataT data_[capacity];
};

template <typename T, typename... U,
          typename = std::enable_if_t<!detail::is_array<T> && (std::is_same_v<T, U> && ...)>>
vec(T, U...) -> vec<T, sizeof...(U) + 1>;

template <typename T, int... I>
vec(const detail::swizzled<T, I...>&) -> vec<std::remove_const_t<T>, sizeof...(I)>;

} // namespace sycl
