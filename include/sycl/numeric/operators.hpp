// The operators of vec, its swizzles and marray.
//
// The specification shows hidden friends. One template for each operator, found through a base
// class, accepts the same operands and adds nothing to the cost of instantiating a class.
#pragma once

#include <sycl/numeric/elementwise.hpp>

namespace sycl::detail {
namespace array_operators {

/// `Derived` only keeps the bases of nested arrays distinct, so that they take no space.
template <typename Derived>
class base {
  base() = default;
  friend Derived;
};

template <typename T, typename V>
inline constexpr bool is_operand =
    std::is_same_v<typename array_traits<T>::type, V> ||
    (!has_shape_of<T, V> && std::is_convertible_v<const T&, typename V::value_type>);

template <typename L, typename R, typename V = common_array<L, R>>
using binary_result = std::enable_if_t<is_operand<L, V> && is_operand<R, V>, V>;

template <typename T>
using array_of = typename std::remove_reference_t<T>::kiln_array;

template <typename V>
const typename V::value_type& some_element();

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbool-operation"
#pragma clang diagnostic ignored "-Wint-in-bool-context"

#define KILN_ARITHMETIC_OPERATOR(op)                                                               \
  template <typename L, typename R, typename V = binary_result<L, R>,                              \
            typename = decltype(some_element<V>() op some_element<V>())>                           \
  constexpr V operator op(const L& lhs, const R& rhs) {                                            \
    V result{};                                                                                    \
    KILN_FOR_ELEMENTS(i, V::size()) {                                                              \
      const auto x = detail::element<V>(lhs, i);                                                   \
      const auto y = detail::element<V>(rhs, i);                                                   \
      result[i] = static_cast<typename V::value_type>(x op y);                                     \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
  /* A braced list is not deduced, and takes the default. */                                       \
  template <typename L, typename R = array_of<L>,                                                  \
            std::enable_if_t<is_operand<R, array_of<L>>, int> = 0>                                 \
  constexpr auto operator op##=(L&& lhs, const R& rhs)->decltype(lhs = lhs op rhs) {               \
    return lhs = lhs op rhs;                                                                       \
  }
KILN_ARITHMETIC_OPERATOR(+)
KILN_ARITHMETIC_OPERATOR(-)
KILN_ARITHMETIC_OPERATOR(*)
KILN_ARITHMETIC_OPERATOR(/)
KILN_ARITHMETIC_OPERATOR(%)
KILN_ARITHMETIC_OPERATOR(&)
KILN_ARITHMETIC_OPERATOR(|)
KILN_ARITHMETIC_OPERATOR(^)
KILN_ARITHMETIC_OPERATOR(<<)
KILN_ARITHMETIC_OPERATOR(>>)
#undef KILN_ARITHMETIC_OPERATOR

#define KILN_TEST_OPERATOR(op)                                                                     \
  template <typename L, typename R, typename V = binary_result<L, R>,                              \
            typename = decltype(some_element<V>() op some_element<V>())>                           \
  constexpr typename V::kiln_mask operator op(const L& lhs, const R& rhs) {                        \
    typename V::kiln_mask result{};                                                                \
    KILN_FOR_ELEMENTS(i, V::size()) {                                                              \
      const auto x = detail::element<V>(lhs, i);                                                   \
      const auto y = detail::element<V>(rhs, i);                                                   \
      result[i] = truth<typename V::kiln_mask>(x op y);                                            \
    }                                                                                              \
    return result;                                                                                 \
  }
KILN_TEST_OPERATOR(&&)
KILN_TEST_OPERATOR(||)
KILN_TEST_OPERATOR(==)
KILN_TEST_OPERATOR(!=)
KILN_TEST_OPERATOR(<)
KILN_TEST_OPERATOR(>)
KILN_TEST_OPERATOR(<=)
KILN_TEST_OPERATOR(>=)
#undef KILN_TEST_OPERATOR

#define KILN_UNARY_OPERATOR(op, Result, convert)                                                   \
  template <typename T, typename V = array_of<T>, typename = decltype(op some_element<V>())>       \
  constexpr Result operator op(const T& operand) {                                                 \
    Result result{};                                                                               \
    KILN_FOR_ELEMENTS(i, V::size()) { result[i] = convert(op operand[i]); }                        \
    return result;                                                                                 \
  }
KILN_UNARY_OPERATOR(+, V, static_cast<typename V::value_type>)
KILN_UNARY_OPERATOR(-, V, static_cast<typename V::value_type>)
KILN_UNARY_OPERATOR(~, V, static_cast<typename V::value_type>)
KILN_UNARY_OPERATOR(!, typename V::kiln_mask, truth<typename V::kiln_mask>)
#undef KILN_UNARY_OPERATOR

#pragma clang diagnostic pop

#define KILN_STEP_OPERATOR(op)                                                                     \
  template <typename T, typename V = array_of<T>,                                                  \
            typename = decltype(op std::declval<typename V::value_type&>())>                       \
  constexpr auto operator op(T&& operand)->decltype(operand = std::declval<V>()) {                 \
    V result = operand;                                                                            \
    KILN_FOR_ELEMENTS(i, V::size()) { op result[i]; }                                              \
    return operand = result;                                                                       \
  }                                                                                                \
  template <typename T, typename V = array_of<T>, typename = decltype(op std::declval<T&>())>      \
  constexpr V operator op(T&& operand, int) {                                                      \
    V old = operand;                                                                               \
    op operand;                                                                                    \
    return old;                                                                                    \
  }
KILN_STEP_OPERATOR(++)
KILN_STEP_OPERATOR(--)
#undef KILN_STEP_OPERATOR

} // namespace array_operators

/// What an array of several elements converts to, since a conversion to a scalar that allows
/// further conversions cannot be a template.
struct no_scalar {};

/// How many elements of `Array` a constructor's argument gives. An unfit one gives too many.
template <typename Array, typename T>
constexpr std::size_t elements_given() {
  if constexpr (is_array<T>) {
    if (std::is_same_v<typename Array::template kiln_resize<T::size()>, typename T::kiln_array>) {
      return T::size();
    }
  }
  return std::is_convertible_v<const T&, typename Array::value_type> ? 1 : Array::size() + 1;
}

/// Writes the elements that `argument` gives, and returns their end.
template <typename Element, typename T>
constexpr Element* append_elements(Element* to, const T& argument) {
  if constexpr (std::is_convertible_v<const T&, Element>) {
    *to = static_cast<Element>(argument);
    return to + 1;
  } else {
    KILN_FOR_ELEMENTS(i, T::size()) { to[i] = argument[i]; }
    return to + T::size();
  }
}

} // namespace sycl::detail
