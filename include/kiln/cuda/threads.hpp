// A CUDA thread's place in its grid, its block's barriers, and the order of its accesses to memory.
#pragma once

#include <kiln/abi/intrinsics.hpp>
#include <kiln/cuda/vectors.hpp>
#include <kiln/text_markers.hpp>

// The run-time compiler gives these their values.
extern const uint3 threadIdx;
extern const uint3 blockIdx;
extern const dim3 blockDim;
extern const dim3 gridDim;

inline constexpr int warpSize = 32;

namespace kiln_cuda {

inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

} // namespace kiln_cuda

inline void __syncthreads() {
  __kiln_device_allow_early_returns();
  __kiln_device_barrier();
}

inline int __syncthreads_count(int predicate) {
  KILN_LOCAL int count;
  __syncthreads();                               // Others may still be reading the last count.
  __atomic_store_n(&count, 0, __ATOMIC_RELAXED); // By all, since any thread may have returned.
  __syncthreads();
  if (predicate != 0) {
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
  }
  __syncthreads();
  return count;
}
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return __syncthreads_count(predicate == 0) == 0; }

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() {
  __kiln_device_reach_system();
  __threadfence();
}
/// On a CPU a block's threads share one of the system's, so only the compiler must keep the order.
inline void __threadfence_block() {
  if (__kiln_device_is_cpu()) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
  } else {
    __kiln_device_group_fence();
  }
}

/// It may sleep for any time from zero up.
inline void __nanosleep(unsigned) {}
[[noreturn]] inline void __trap() { __builtin_trap(); }

// Hints about caches. Those that ask for another block's writes get them.
#define KILN_LOAD(name, qualifier)                                                                 \
  template <typename T>                                                                            \
  T name(const T* address) {                                                                       \
    if constexpr (__is_scalar(T)) {                                                                \
      return *static_cast<const qualifier T*>(address);                                            \
    } else {                                                                                       \
      if constexpr (__is_volatile(qualifier int)) {                                                \
        __threadfence();                                                                           \
      }                                                                                            \
      return *address;                                                                             \
    }                                                                                              \
  }
KILN_LOAD(__ldg, )
KILN_LOAD(__ldca, )
KILN_LOAD(__ldcs, )
KILN_LOAD(__ldlu, )
KILN_LOAD(__ldcg, volatile)
KILN_LOAD(__ldcv, volatile)
#undef KILN_LOAD

#define KILN_STORE(name)                                                                           \
  template <typename T>                                                                            \
  void name(T* address, __remove_cv(T) value) {                                                    \
    *address = value;                                                                              \
  }
KILN_STORE(__stwb)
KILN_STORE(__stcg)
KILN_STORE(__stcs)
KILN_STORE(__stwt)
#undef KILN_STORE
