// What range and id share: storage, element access and element-wise operators.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl::detail {

/// The only way to make the classes that users cannot construct.
struct factory {
  template <typename T, typename... Args>
  static constexpr T make(const Args&... args) noexcept {
    return T(args...);
  }
};

/// Stands in for std::size_t where only one dimension converts to it. A conversion function
/// template would not also reach `int`, or a pointer's subscript.
class no_conversion {};
template <int Dimensions>
using size_if_linear = std::conditional_t<Dimensions == 1, std::size_t, no_conversion>;

/// Floating-point operands are left to the built-in operators, which an `id<1>` converts for.
template <typename Index, typename T>
inline constexpr bool is_index_operand =
    std::is_scalar_v<T> ? std::is_convertible_v<T, std::size_t> && !std::is_floating_point_v<T>
                        : std::is_convertible_v<const T&, Index>;

template <typename Index, typename L, typename R>
using if_index_operands =
    std::enable_if_t<(std::is_same_v<L, Index> && is_index_operand<Index, R>) ||
                         (std::is_same_v<R, Index> && is_index_operand<Index, L>),
                     int>;

// Written out, not looped: the JIT then has no loop to unroll in each use.
#define KILN_EACH_DIMENSION(statement)                                                             \
  {                                                                                                \
    constexpr int d = 0;                                                                           \
    statement;                                                                                     \
  }                                                                                                \
  if constexpr (Dimensions > 1) {                                                                  \
    constexpr int d = 1;                                                                           \
    statement;                                                                                     \
  }                                                                                                \
  if constexpr (Dimensions > 2) {                                                                  \
    constexpr int d = 2;                                                                           \
    statement;                                                                                     \
  }

#define KILN_BINARY(op)                                                                            \
  template <typename L, typename R, if_index_operands<Index, L, R> = 0>                            \
  friend constexpr Index operator op(const L& lhs, const R& rhs) noexcept {                        \
    Index result;                                                                                  \
    KILN_EACH_DIMENSION(result.values_[d] = element(lhs, d) op element(rhs, d))                    \
    return result;                                                                                 \
  }

#define KILN_ARITHMETIC(op)                                                                        \
  KILN_BINARY(op)                                                                                  \
  template <typename R = Index, std::enable_if_t<is_index_operand<Index, R>, int> = 0>             \
  friend constexpr Index& operator op##=(Index & lhs, const R & rhs) noexcept {                    \
    return lhs = lhs op rhs;                                                                       \
  }

template <typename Index, int Dimensions>
class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has 1, 2 or 3 dimensions");

  template <typename T>
  static constexpr std::size_t element(const T& operand, [[maybe_unused]] int dimension) noexcept {
    if constexpr (std::is_scalar_v<T>)
      return static_cast<std::size_t>(operand);
    else if constexpr (std::is_same_v<T, Index>)
      return operand.values_[dimension];
    else
      return element<Index>(operand, dimension);
  }

  template <typename L, typename R>
  static constexpr bool equal(const L& lhs, const R& rhs) noexcept {
    static_assert(Dimensions == 1 || !(std::is_scalar_v<L> || std::is_scalar_v<R>),
                  "only a one-dimensional id or range compares equal to a number");
    bool result = true;
    KILN_EACH_DIMENSION(result &= element(lhs, d) == element(rhs, d))
    return result;
  }

public:
  static constexpr int dimensions = Dimensions;

  constexpr std::size_t get(int dimension) const noexcept { return values_[dimension]; }
  constexpr std::size_t& operator[](int dimension) noexcept { return values_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[dimension]; }

  template <typename L, typename R, if_index_operands<Index, L, R> = 0>
  friend constexpr bool operator==(const L& lhs, const R& rhs) noexcept {
    return equal(lhs, rhs);
  }
  template <typename L, typename R, if_index_operands<Index, L, R> = 0>
  friend constexpr bool operator!=(const L& lhs, const R& rhs) noexcept {
    return !equal(lhs, rhs);
  }

  KILN_ARITHMETIC(+)
  KILN_ARITHMETIC(-)
  KILN_ARITHMETIC(*)
  KILN_ARITHMETIC(/)
  KILN_ARITHMETIC(%)
  KILN_ARITHMETIC(<<)
  KILN_ARITHMETIC(>>)
  KILN_ARITHMETIC(&)
  KILN_ARITHMETIC(|)
  KILN_ARITHMETIC(^)
  KILN_BINARY(&&)
  KILN_BINARY(||)
  KILN_BINARY(<)
  KILN_BINARY(>)
  KILN_BINARY(<=)
  KILN_BINARY(>=)

  friend constexpr Index operator+(const Index& operand) noexcept { return operand; }
  friend constexpr Index operator-(const Index& operand) noexcept { return 0 - operand; }
  friend constexpr Index& operator++(Index& operand) noexcept { return operand += 1; }
  friend constexpr Index& operator--(Index& operand) noexcept { return operand -= 1; }
  friend constexpr Index operator++(Index& operand, int) noexcept { return ++operand - 1; }
  friend constexpr Index operator--(Index& operand, int) noexcept { return --operand + 1; }

protected:
  template <typename... Values>
  constexpr explicit index_array(Values... values) noexcept : values_{values...} {}

  std::size_t values_[Dimensions];
};

#undef KILN_ARITHMETIC
#undef KILN_BINARY
#undef KILN_EACH_DIMENSION

} // namespace sycl::detail
