// SYCL's function objects, and the identities that they are known to have.
#pragma once

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {

class half;

namespace detail {

/// A vec or marray: its comparisons give one answer for each element.
template <typename T, typename = void>
inline constexpr bool compares_elements = false;
template <typename T>
inline constexpr bool compares_elements<T, std::void_t<typename T::kiln_array>> = true;

/// The larger or the smaller operand, and `x` if neither is.
template <bool Larger, typename T, typename U>
constexpr auto extreme(const T& x, const U& y) -> std::decay_t<decltype(true ? x : y)> {
  using result_type = std::decay_t<decltype(true ? x : y)>;
  if constexpr (compares_elements<result_type>) {
    result_type result = x;
    const result_type other = y;
    for (int i = 0; i < static_cast<int>(result.size()); ++i)
      result[i] = detail::extreme<Larger>(result[i], other[i]);
    return result;
  } else if constexpr (Larger) {
    return x < y ? y : x;
  } else {
    return y < x ? y : x;
  }
}

} // namespace detail

#define KILN_FUNCTION_OBJECT(name, expression)                                                     \
  template <typename T = void>                                                                     \
  struct name {                                                                                    \
    constexpr T operator()(const T& x, const T& y) const { return static_cast<T>(expression); }    \
  };                                                                                               \
  template <>                                                                                      \
  struct name<void> {                                                                              \
    using is_transparent = void;                                                                   \
    template <typename T, typename U>                                                              \
    constexpr auto operator()(const T& x, const U& y) const                                        \
        -> std::decay_t<decltype(expression)> {                                                    \
      return expression;                                                                           \
    }                                                                                              \
  };

KILN_FUNCTION_OBJECT(plus, x + y)
KILN_FUNCTION_OBJECT(multiplies, (x * y))
KILN_FUNCTION_OBJECT(bit_and, (x & y))
KILN_FUNCTION_OBJECT(bit_or, x | y)
KILN_FUNCTION_OBJECT(bit_xor, x ^ y)
KILN_FUNCTION_OBJECT(logical_and, (x && y))
KILN_FUNCTION_OBJECT(logical_or, x || y)
KILN_FUNCTION_OBJECT(minimum, detail::extreme<false>(x, y))
KILN_FUNCTION_OBJECT(maximum, detail::extreme<true>(x, y))

#undef KILN_FUNCTION_OBJECT

namespace detail {

enum class operation {
  other,
  plus,
  multiplies,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  minimum,
  maximum
};

/// What the function object `Op` does.
template <typename Op>
inline constexpr operation operation_of = operation::other;

#define KILN_OPERATION(space, name)                                                                \
  template <typename T>                                                                            \
  inline constexpr operation operation_of<space::name<T>> = operation::name;
#define KILN_STANDARD_OPERATION(name) KILN_OPERATION(sycl, name) KILN_OPERATION(std, name)

KILN_STANDARD_OPERATION(plus)
KILN_STANDARD_OPERATION(multiplies)
KILN_STANDARD_OPERATION(bit_and)
KILN_STANDARD_OPERATION(bit_or)
KILN_STANDARD_OPERATION(bit_xor)
KILN_STANDARD_OPERATION(logical_and)
KILN_STANDARD_OPERATION(logical_or)
KILN_OPERATION(sycl, minimum)
KILN_OPERATION(sycl, maximum)

#undef KILN_STANDARD_OPERATION
#undef KILN_OPERATION

template <typename T>
constexpr bool has_identity(operation op) {
  switch (op) {
  case operation::plus:
  case operation::multiplies:
  case operation::minimum:
  case operation::maximum:
    return std::is_arithmetic_v<T> || std::is_same_v<T, half>;
  case operation::bit_and:
  case operation::bit_or:
  case operation::bit_xor:
    return std::is_integral_v<T>;
  case operation::logical_and:
  case operation::logical_or:
    return std::is_same_v<T, bool>;
  default:
    return false;
  }
}

template <typename T, operation Op>
constexpr T identity_value() {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if constexpr (Op == operation::multiplies || Op == operation::logical_and)
    return static_cast<T>(1.0F);
  else if constexpr (Op == operation::bit_and)
    return static_cast<T>(-1);
  else if constexpr (Op != operation::minimum && Op != operation::maximum)
    return static_cast<T>(0.0F);
  else if constexpr (std::is_integral_v<T>)
    return Op == operation::minimum ? std::numeric_limits<T>::max()
                                    : std::numeric_limits<T>::lowest();
  else
    return static_cast<T>(Op == operation::minimum ? infinity : -infinity);
}

template <typename T, operation Op, bool = has_identity<T>(Op)>
struct identity_constant {};
template <typename T, operation Op>
struct identity_constant<T, Op, true> {
  static constexpr T value = identity_value<T, Op>();
};

} // namespace detail

template <typename BinaryOperation, typename AccumulatorT>
struct has_known_identity : std::bool_constant<detail::has_identity<std::remove_cv_t<AccumulatorT>>(
                                detail::operation_of<std::remove_cv_t<BinaryOperation>>)> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr bool has_known_identity_v =
    has_known_identity<BinaryOperation, AccumulatorT>::value;

template <typename BinaryOperation, typename AccumulatorT>
struct known_identity
    : detail::identity_constant<std::remove_cv_t<AccumulatorT>,
                                detail::operation_of<std::remove_cv_t<BinaryOperation>>> {};
template <typename BinaryOperation, typename AccumulatorT>
inline constexpr AccumulatorT known_identity_v =
    known_identity<BinaryOperation, AccumulatorT>::value;

} // namespace sycl
