// The geometric functions.
#pragma once

#include <sycl/numeric/math.hpp>

namespace sycl {
namespace detail {

/// Sees a floating-point scalar, or an array of up to four, as a point.
template <typename T, typename = void>
struct point {};

template <typename T>
struct point<T, std::enable_if_t<is_floating<T>>> {
  using type = T;
  using scalar = T;
  static constexpr std::size_t size = 1;
  static T at(T p, std::size_t) { return p; }
};

template <typename T>
struct point<T,
             std::enable_if_t<is_floating<typename T::kiln_array::value_type> && T::size() <= 4>> {
  using type = typename T::kiln_array;
  using scalar = typename T::value_type;
  static constexpr std::size_t size = T::size();
  static scalar at(const T& p, std::size_t i) { return p[i]; }
};

template <typename T, typename U = T>
using same_point =
    std::enable_if_t<std::is_same_v<typename point<T>::type, typename point<U>::type>, point<T>>;

/// Halves are summed as floats, whose range holds any square of a half.
template <typename T, typename U>
auto wide_dot(const T& p0, const U& p1) {
  using wide = decltype(typename point<T>::scalar{} * 1.0F);
  wide sum = wide{point<T>::at(p0, 0)} * wide{point<U>::at(p1, 0)};
  KILN_FOR_ELEMENTS(i, point<T>::size - 1) {
    sum += wide{point<T>::at(p0, i + 1)} * wide{point<U>::at(p1, i + 1)};
  }
  return sum;
}

} // namespace detail

template <typename T, typename U, typename P = detail::same_point<T, U>>
typename P::scalar dot(const T& p0, const U& p1) {
  return detail::wide_dot(p0, p1);
}

template <typename T, typename U, typename P = detail::same_point<T, U>,
          std::enable_if_t<(P::size >= 3), int> = 0>
typename P::type cross(const T& p0, const U& p1) {
  typename P::type result{};
  result[0] = p0[1] * p1[2] - p0[2] * p1[1];
  result[1] = p0[2] * p1[0] - p0[0] * p1[2];
  result[2] = p0[0] * p1[1] - p0[1] * p1[0];
  return result;
}

template <typename T, typename P = detail::same_point<T>>
typename P::scalar length(const T& p) {
  if constexpr (P::size == 1) {
    return sycl::fabs(P::at(p, 0));
  } else {
    return sycl::sqrt(detail::wide_dot(p, p));
  }
}

template <typename T, typename U, typename P = detail::same_point<T, U>>
typename P::scalar distance(const T& p0, const U& p1) {
  return sycl::length(p0 - p1);
}

/// A zero vector stays as it is.
template <typename T, typename P = detail::same_point<T>>
typename P::type normalize(const T& p) {
  if constexpr (!detail::is_array<T>) {
    return p < 0 || p > 0 ? sycl::copysign(T(1), p) : p;
  } else {
    const auto square = detail::wide_dot(p, p);
    const auto scale = square == 0 ? 1 : sycl::rsqrt(square);
    typename P::type result{};
    KILN_FOR_ELEMENTS(i, P::size) { result[i] = p[i] * scale; }
    return result;
  }
}

template <typename T>
auto fast_length(const T& p) -> decltype(sycl::length(p)) {
  return sycl::length(p);
}

template <typename T, typename U>
auto fast_distance(const T& p0, const U& p1) -> decltype(sycl::distance(p0, p1)) {
  return sycl::distance(p0, p1);
}

template <typename T>
auto fast_normalize(const T& p) -> decltype(sycl::normalize(p)) {
  return sycl::normalize(p);
}

} // namespace sycl
