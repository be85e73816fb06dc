// sycl::atomic_ref, on the compiler's atomic built-ins, which the JIT lowers for each device.
#pragma once

#include <sycl/runtime/access.hpp>
#include <sycl/work/atomic_fence.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
namespace detail {

/// What remains of `order` for an operation that only reads, or only writes.
constexpr memory_order read_order(memory_order order) noexcept {
  return order == memory_order::acq_rel   ? memory_order::acquire
         : order == memory_order::release ? memory_order::relaxed
                                          : order;
}
constexpr memory_order write_order(memory_order order) noexcept {
  return order == memory_order::acq_rel   ? memory_order::release
         : order == memory_order::acquire ? memory_order::relaxed
                                          : order;
}

template <typename T, bool = std::is_pointer_v<T>>
struct atomic_difference {
  using type = T;
  static constexpr T scaled(T operand) noexcept { return operand; }
};
/// The built-ins move a pointer by bytes.
template <typename T>
struct atomic_difference<T, true> {
  using type = std::ptrdiff_t;
  static constexpr type scaled(type operand) noexcept {
    return operand * static_cast<type>(sizeof(std::remove_pointer_t<T>));
  }
};

} // namespace detail

#define KILN_ONLY_IF(condition) template <typename U = T, std::enable_if_t<(condition), int> = 0>

#define KILN_FETCH(name, condition)                                                                \
  KILN_ONLY_IF(condition)                                                                          \
  T fetch_##name(difference_type operand, memory_order order = DefaultOrder,                       \
                 memory_scope scope = DefaultScope) const noexcept {                               \
    return __atomic_fetch_##name(static_cast<U*>(in(scope)),                                       \
                                 detail::atomic_difference<U>::scaled(operand),                    \
                                 static_cast<int>(order));                                         \
  }

#define KILN_UPDATE(name, symbol, condition)                                                       \
  KILN_FETCH(name, condition)                                                                      \
  KILN_ONLY_IF(condition)                                                                          \
  T operator symbol(difference_type operand) const noexcept {                                      \
    return __atomic_##name##_fetch(static_cast<U*>(in(DefaultScope)),                              \
                                   detail::atomic_difference<U>::scaled(operand),                  \
                                   static_cast<int>(DefaultOrder));                                \
  }

#define KILN_COMPARE_EXCHANGE(strength, is_weak)                                                   \
  bool compare_exchange_##strength(T& expected, T desired, memory_order success,                   \
                                   memory_order failure, memory_scope scope = DefaultScope)        \
      const noexcept {                                                                             \
    return __atomic_compare_exchange(in(scope), &expected, &desired, is_weak,                      \
                                     static_cast<int>(success), static_cast<int>(failure));        \
  }                                                                                                \
  bool compare_exchange_##strength(T& expected, T desired, memory_order order = DefaultOrder,      \
                                   memory_scope scope = DefaultScope) const noexcept {             \
    return compare_exchange_##strength(expected, desired, order, detail::read_order(order),        \
                                       scope);                                                     \
  }

/// Every operation reaches at least the whole device.
template <typename T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T>) &&
                    (sizeof(T) == 4 || sizeof(T) == 8),
                "atomic_ref takes an integer of 32 or 64 bits, a float, a double or a pointer");
  static_assert(DefaultOrder != memory_order::acquire && DefaultOrder != memory_order::release,
                "the default order must be relaxed, acq_rel or seq_cst");

public:
  using value_type = T;
  using difference_type = typename detail::atomic_difference<T>::type;
  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = detail::read_order(DefaultOrder);
  static constexpr memory_order default_write_order = detail::write_order(DefaultOrder);
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T& object) noexcept : object_(&object) {}
  atomic_ref(const atomic_ref&) noexcept = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T operand, memory_order order = default_write_order,
             memory_scope scope = DefaultScope) const noexcept {
    __atomic_store(in(scope), &operand, static_cast<int>(detail::write_order(order)));
  }
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }

  T load(memory_order order = default_read_order,
         memory_scope scope = DefaultScope) const noexcept {
    T value;
    __atomic_load(in(scope), &value, static_cast<int>(detail::read_order(order)));
    return value;
  }
  operator T() const noexcept { return load(); }

  T exchange(T operand, memory_order order = DefaultOrder,
             memory_scope scope = DefaultScope) const noexcept {
    T old;
    __atomic_exchange(in(scope), &operand, &old, static_cast<int>(order));
    return old;
  }

  KILN_COMPARE_EXCHANGE(weak, true)
  KILN_COMPARE_EXCHANGE(strong, false)

  KILN_UPDATE(add, +=, std::is_scalar_v<U>)
  KILN_UPDATE(sub, -=, std::is_scalar_v<U>)
  KILN_UPDATE(and, &=, std::is_integral_v<U>)
  KILN_UPDATE(or, |=, std::is_integral_v<U>)
  KILN_UPDATE(xor, ^=, std::is_integral_v<U>)
  KILN_FETCH(min, std::is_arithmetic_v<U>)
  KILN_FETCH(max, std::is_arithmetic_v<U>)

  KILN_ONLY_IF(!std::is_floating_point_v<U>) T operator++(int) const noexcept {
    return fetch_add(1);
  }
  KILN_ONLY_IF(!std::is_floating_point_v<U>) T operator--(int) const noexcept {
    return fetch_sub(1);
  }
  KILN_ONLY_IF(!std::is_floating_point_v<U>) T operator++() const noexcept { return *this += 1; }
  KILN_ONLY_IF(!std::is_floating_point_v<U>) T operator--() const noexcept { return *this -= 1; }

private:
  T* in(memory_scope scope) const noexcept {
    detail::widen_to(scope);
    return object_;
  }

  T* object_;
};

#undef KILN_COMPARE_EXCHANGE
#undef KILN_UPDATE
#undef KILN_FETCH
#undef KILN_ONLY_IF

} // namespace sycl
