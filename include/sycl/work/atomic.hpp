// sycl::atomic and its free functions, which SYCL 2020 deprecates.
#pragma once

#include <sycl/work/atomic_ref.hpp>

namespace sycl {

template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr;

#define KILN_ATOMIC_UPDATES(X)                                                                     \
  X(exchange)                                                                                      \
  X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)

template <typename T, access::address_space AddressSpace = access::address_space::global_space>
class atomic {
public:
  template <typename PointerT, access::decorated IsDecorated>
  atomic(multi_ptr<PointerT, AddressSpace, IsDecorated> pointer)
      : object_(reinterpret_cast<T*>(pointer.get())) {}

  void store(T operand, memory_order order = memory_order::relaxed) { ref().store(operand, order); }
  T load(memory_order order = memory_order::relaxed) const { return ref().load(order); }

  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) {
    return ref().compare_exchange_strong(expected, desired, success, failure);
  }

#define KILN_MEMBER(name)                                                                          \
  T name(T operand, memory_order order = memory_order::relaxed) {                                  \
    return ref().name(operand, order);                                                             \
  }
  KILN_ATOMIC_UPDATES(KILN_MEMBER)
#undef KILN_MEMBER

private:
  auto ref() const {
    return atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>(*object_);
  }

  T* object_;
};

template <typename T, access::address_space AddressSpace>
void atomic_store(atomic<T, AddressSpace> object, T operand,
                  memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}

template <typename T, access::address_space AddressSpace>
T atomic_load(atomic<T, AddressSpace> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <typename T, access::address_space AddressSpace>
bool atomic_compare_exchange_strong(atomic<T, AddressSpace> object, T& expected, T desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

#define KILN_FUNCTION(name)                                                                        \
  template <typename T, access::address_space AddressSpace>                                        \
  T atomic_##name(atomic<T, AddressSpace> object, T operand,                                       \
                  memory_order order = memory_order::relaxed) {                                    \
    return object.name(operand, order);                                                            \
  }
KILN_ATOMIC_UPDATES(KILN_FUNCTION)
#undef KILN_FUNCTION
#undef KILN_ATOMIC_UPDATES

} // namespace sycl
