// sycl::reducer, through which a work-item adds to a reduction, and the partial results behind it.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <sycl/work/functional.hpp>
#include <sycl/work/index_array.hpp>

namespace sycl {
namespace detail {

/// A reduction's operation, on partial results that start as its identity.
template <typename T, typename Op, bool HasIdentity>
struct combiner {
  using partial = T;

  partial empty() const { return identity; }
  partial operator()(const partial& x, const partial& y) const { return static_cast<T>(op(x, y)); }
  void store(T& variable, const partial& total, bool overwrite) const {
    variable = overwrite ? total : (*this)(variable, total);
  }

  Op op;
  T identity;
};

/// Lets a union hold a type that is device-copyable without being trivially copyable.
template <typename T>
struct bytes_of {
  bytes_of(const T& value) { __builtin_memcpy(bytes, __builtin_addressof(value), sizeof(T)); }
  operator const T&() const { return *__builtin_launder(reinterpret_cast<const T*>(bytes)); }

  alignas(T) unsigned char bytes[sizeof(T)];
};

/// Without an identity, a partial result says whether it holds anything yet.
template <typename T, typename Op>
struct combiner<T, Op, false> {
  struct partial {
    partial() : nothing() {}
    partial(const T& first) : value(first), is_set(true) {}

    union {
      std::conditional_t<std::is_trivially_copyable_v<T>, T, bytes_of<T>> value;
      char nothing;
    };
    bool is_set = false;
  };

  partial empty() const { return {}; }
  partial operator()(const partial& x, const partial& y) const {
    if (x.is_set && y.is_set)
      return static_cast<T>(op(static_cast<const T&>(x.value), static_cast<const T&>(y.value)));
    return x.is_set ? x : y;
  }
  void store(T& variable, const partial& total, bool /*overwrite*/) const {
    variable = static_cast<const T&>((*this)(variable, total).value);
  }

  Op op;
};

/// A GPU's group may keep one copy of such partial results, and combine into it atomically. Their
/// identity can only be zero.
template <typename T, typename Op>
constexpr bool is_shareable() {
  constexpr operation op = operation_of<Op>;
  return std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
         (op == operation::plus ||
          (std::is_integral_v<T> && (op == operation::bit_or || op == operation::bit_xor)));
}

template <typename Op, typename T>
void combine_atomically(T* variable, T value) {
  constexpr operation op = operation_of<Op>;
  if constexpr (op == operation::plus)
    __atomic_fetch_add(variable, value, __ATOMIC_RELAXED);
  else if constexpr (op == operation::bit_or)
    __atomic_fetch_or(variable, value, __ATOMIC_RELAXED);
  else
    __atomic_fetch_xor(variable, value, __ATOMIC_RELAXED);
}

} // namespace detail

#define KILN_SHORTHAND(symbol, name, condition)                                                    \
  template <int D = Dimensions,                                                                    \
            std::enable_if_t<is_scalar<D>(detail::operation::name) && (condition), int> = 0>       \
  reducer& operator symbol(const T & partial) {                                                    \
    return combine(partial);                                                                       \
  }

/// Refers to partial results. The operators are members, so that they also apply to the temporary
/// that `operator[]` returns.
template <typename T, typename BinaryOperation, int Dimensions, bool HasIdentity = true>
class reducer {
  using combiner = detail::combiner<T, BinaryOperation, HasIdentity>;
  static constexpr bool is_shareable = HasIdentity && detail::is_shareable<T, BinaryOperation>();

  template <int D>
  static constexpr bool is_scalar(detail::operation op) {
    return D == 0 && detail::operation_of<BinaryOperation> == op;
  }
  template <int D>
  using if_countable = std::enable_if_t<is_scalar<D>(detail::operation::plus) &&
                                            std::is_integral_v<T> && !std::is_same_v<T, bool>,
                                        int>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer&) = delete;
  reducer& operator=(const reducer&) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  reducer& combine(const T& partial) {
    if constexpr (is_shareable) {
      if (combiner_ == nullptr) {
        detail::combine_atomically<BinaryOperation>(partials_, partial);
        return *this;
      }
    }
    *partials_ = (*combiner_)(*partials_, partial);
    return *this;
  }

  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return detail::factory::make<reducer<T, BinaryOperation, 0, HasIdentity>>(partials_ + index,
                                                                              combiner_);
  }

  template <bool Known = HasIdentity, std::enable_if_t<Known, int> = 0>
  T identity() const {
    if constexpr (is_shareable) {
      if (combiner_ == nullptr)
        return T();
    }
    return combiner_->identity;
  }

  KILN_SHORTHAND(+=, plus, true)
  KILN_SHORTHAND(*=, multiplies, true)
  KILN_SHORTHAND(&=, bit_and, std::is_integral_v<T>)
  KILN_SHORTHAND(|=, bit_or, std::is_integral_v<T>)
  KILN_SHORTHAND(^=, bit_xor, std::is_integral_v<T>)

  template <int D = Dimensions, if_countable<D> = 0>
  reducer& operator++() {
    return combine(T{1});
  }
  template <int D = Dimensions, if_countable<D> = 0>
  void operator++(int) {
    combine(T{1});
  }

private:
  friend detail::factory;

  reducer(typename combiner::partial* partials, const combiner* operation) noexcept
      : partials_(partials), combiner_(operation) {}

  typename combiner::partial* partials_;
  const combiner* combiner_; ///< Null if the partial results are the whole group's.
};

#undef KILN_SHORTHAND

} // namespace sycl
