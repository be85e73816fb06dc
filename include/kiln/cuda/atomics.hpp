// CUDA's atomic functions. All are relaxed, and have the widest scope that the device has.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <kiln/cuda/half.hpp>

namespace kiln_cuda {

/// Replaces the object by `change` of it, and returns what it was. One of 16 bits is changed
/// within its word, since not every device has such atomics.
template <typename T, typename Change>
T update(T* address, const Change& change) {
  const unsigned skipped = reinterpret_cast<unsigned long>(address) % 4;
  auto* word =
      reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - (sizeof(T) < 4 ? skipped : 0));
  const unsigned shift = sizeof(T) < 4 ? 8 * skipped : 0;
  const unsigned field = (sizeof(T) < 4 ? 0xffffU : ~0U) << shift;
  unsigned seen = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (true) {
    unsigned bits = (seen & field) >> shift;
    T old;
    __builtin_memcpy(&old, &bits, sizeof old);
    const T changed = change(old);
    __builtin_memcpy(&bits, &changed, sizeof changed);
    if (__atomic_compare_exchange_n(word, &seen, (seen & ~field) | (bits << shift), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return old;
    }
  }
}

template <typename T>
T exchange(T* address, T value) {
  __atomic_exchange(address, &value, &value, __ATOMIC_RELAXED);
  return value;
}

template <typename T>
T compare_and_swap(T* address, T expected, T value) {
  if constexpr (sizeof(T) < 4) {
    return update(address, [=](T old) { return old == expected ? value : old; });
  } else {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return expected;
  }
}

} // namespace kiln_cuda

#define KILN_IN_SCOPES(name, T, parameters, ...)                                                   \
  inline T name parameters { return __VA_ARGS__; }                                                 \
  inline T name##_block parameters { return __VA_ARGS__; }                                         \
  inline T name##_system parameters {                                                              \
    __kiln_device_reach_system();                                                                  \
    return __VA_ARGS__;                                                                            \
  }
#define KILN_ATOMIC(name, T, ...) KILN_IN_SCOPES(name, T, (T * address, T value), __VA_ARGS__)
#define KILN_FETCH(name, operation, T)                                                             \
  KILN_ATOMIC(name, T, __atomic_fetch_##operation(address, value, __ATOMIC_RELAXED))
#define KILN_UPDATE(name, T, formula)                                                              \
  KILN_ATOMIC(name, T, kiln_cuda::update(address, [=](T old) -> T { return formula; }))
#define KILN_EXCHANGE(T) KILN_ATOMIC(atomicExch, T, kiln_cuda::exchange(address, value))
#define KILN_SWAP(T)                                                                               \
  KILN_IN_SCOPES(atomicCAS, T, (T * address, T expected, T value),                                 \
                 kiln_cuda::compare_and_swap(address, expected, value))
#define KILN_INTEGER_ATOMICS(T)                                                                    \
  KILN_FETCH(atomicMin, min, T)                                                                    \
  KILN_FETCH(atomicMax, max, T)                                                                    \
  KILN_FETCH(atomicAnd, and, T)                                                                    \
  KILN_FETCH(atomicOr, or, T)                                                                      \
  KILN_FETCH(atomicXor, xor, T)
#define KILN_WORD_ATOMICS(T)                                                                       \
  KILN_INTEGER_ATOMICS(T) KILN_FETCH(atomicAdd, add, T) KILN_EXCHANGE(T) KILN_SWAP(T)

KILN_WORD_ATOMICS(int)
KILN_WORD_ATOMICS(unsigned)
KILN_WORD_ATOMICS(unsigned long long)
KILN_INTEGER_ATOMICS(long long)
KILN_FETCH(atomicSub, sub, int)
KILN_FETCH(atomicSub, sub, unsigned)
KILN_FETCH(atomicAdd, add, float)
KILN_FETCH(atomicAdd, add, double)
KILN_EXCHANGE(float)
KILN_SWAP(unsigned short)
KILN_UPDATE(atomicInc, unsigned, old >= value ? 0 : old + 1)
KILN_UPDATE(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
KILN_UPDATE(atomicAdd, __half, old + value)
KILN_UPDATE(atomicAdd, __half2, old + value)

#undef KILN_WORD_ATOMICS
#undef KILN_INTEGER_ATOMICS
#undef KILN_SWAP
#undef KILN_EXCHANGE
#undef KILN_UPDATE
#undef KILN_FETCH
#undef KILN_ATOMIC
#undef KILN_IN_SCOPES
