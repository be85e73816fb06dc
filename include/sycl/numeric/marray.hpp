// The maths array: any number of elements, laid out like std::array.
#pragma once

#include <sycl/numeric/operators.hpp>

namespace sycl {

template <typename DataT, std::size_t NumElements>
class marray : public detail::array_operators::base<marray<DataT, NumElements>> {
public:
  using value_type = DataT;
  using reference = DataT&;
  using const_reference = const DataT&;
  using iterator = DataT*;
  using const_iterator = const DataT*;

  using kiln_array = marray;
  using kiln_mask = marray<bool, NumElements>;
  template <typename T>
  using kiln_rebind = marray<T, NumElements>;
  template <std::size_t N>
  using kiln_resize = marray<DataT, N>;

  constexpr marray() = default;

  explicit constexpr marray(const DataT& arg) { *this = arg; }

  template <
      typename... ArgTN,
      std::enable_if_t<(detail::elements_given<marray, ArgTN>() + ... + 0) == NumElements, int> = 0>
  constexpr marray(const ArgTN&... args) {
    DataT* next = data_;
    ((next = detail::append_elements(next, args)), ...);
  }

  constexpr marray& operator=(const DataT& rhs) {
    KILN_FOR_ELEMENTS(i, NumElements) { data_[i] = rhs; }
    return *this;
  }

  /// Settles `array = scalar` for one element, where the scalar also converts to the array.
  template <typename T, std::enable_if_t<std::is_convertible_v<const T&, DataT> &&
                                             !std::is_same_v<T, DataT> && !detail::is_array<T>,
                                         int> = 0>
  constexpr marray& operator=(const T& rhs) {
    return *this = static_cast<DataT>(rhs);
  }

  constexpr operator std::conditional_t<NumElements == 1, DataT, detail::no_scalar>() const {
    return data_[0];
  }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return data_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return data_[index]; }

  constexpr iterator begin() { return data_; }
  constexpr const_iterator begin() const { return data_; }
  constexpr iterator end() { return data_ + NumElements; }
  constexpr const_iterator end() const { return data_ + NumElements; }

private:
  DataT data_[NumElements]{};
};

template <typename T, typename... U,
          typename = std::enable_if_t<!detail::is_array<T> && (std::is_same_v<T, U> && ...)>>
marray(T, U...) -> marray<T, sizeof...(U) + 1>;

} // namespace sycl
