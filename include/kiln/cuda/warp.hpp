// CUDA's warp functions, on sub-groups of 32. A kernel that reaches one requires that size.
//
// On a CPU the lanes that reach a call together make it together, which includes those of its mask.
#pragma once

#include <kiln/abi/text_intrinsics.hpp>
#include <kiln/cuda/threads.hpp>

namespace kiln_cuda {

/// Nothing defines it, so a kernel that reaches it is refused with these words.
void refuse_sub_group_size() __asm__("a warp function, in sub-groups of another size than 32");

inline bool is_cpu_warp() {
  if (__kiln_device_sub_group_size() != warpSize) {
    refuse_sub_group_size();
  }
  return __kiln_device_is_cpu();
}

inline unsigned lane() { return thread_rank() % warpSize; }

template <typename T>
T shuffle(unsigned mask, T value, unsigned source) {
  static_assert(sizeof(T) <= 8 && __is_trivially_copyable(T), "a warp exchanges only numbers");
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) {
    word = is_cpu_warp() ? __kiln_device_sub_group_shuffle32(word, source)
                         : __kiln_device_sub_group_masked_shuffle(mask, word, source);
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

} // namespace kiln_cuda

inline void __syncwarp(unsigned mask = ~0U) {
  if (kiln_cuda::is_cpu_warp()) {
    __kiln_device_sub_group_barrier();
  } else {
    __kiln_device_sub_group_masked_barrier(mask);
  }
}

inline unsigned __ballot_sync(unsigned mask, int predicate) {
  return kiln_cuda::is_cpu_warp() ? __kiln_device_sub_group_ballot(predicate != 0) & mask
                                  : __kiln_device_sub_group_masked_ballot(mask, predicate != 0);
}
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return !__any_sync(mask, !predicate); }
inline int __uni_sync(unsigned mask, int predicate) {
  return __all_sync(mask, predicate) | __all_sync(mask, !predicate);
}
inline unsigned __activemask() {
  return kiln_cuda::is_cpu_warp() ? __kiln_device_sub_group_ballot(true)
                                  : __kiln_device_sub_group_active_lanes();
}
inline unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }
inline int __any(int predicate) { return __any_sync(__activemask(), predicate); }
inline int __all(int predicate) { return __all_sync(__activemask(), predicate); }

// A warp is cut into parts of `width` lanes, and `last` ends the caller's. A lane that would read
// past its part keeps its own value; only `xor` may read from an earlier part.
#define KILN_SHUFFLE(name, Step, source)                                                           \
  template <typename T>                                                                            \
  T name##_sync(unsigned mask, T value, Step by, int width = warpSize) {                           \
    const int own = kiln_cuda::lane();                                                             \
    const int step = by & (warpSize - 1);                                                          \
    [[maybe_unused]] const int first = own & -width;                                               \
    [[maybe_unused]] const int last = own | (width - 1);                                           \
    return kiln_cuda::shuffle(mask, value, source);                                                \
  }                                                                                                \
  template <typename T>                                                                            \
  T name(T value, Step by, int width = warpSize) {                                                 \
    return name##_sync(__activemask(), value, by, width);                                          \
  }
KILN_SHUFFLE(__shfl, int, first | (step & (width - 1)))
KILN_SHUFFLE(__shfl_up, unsigned, own - step >= first ? own - step : own)
KILN_SHUFFLE(__shfl_down, unsigned, own + step <= last ? own + step : own)
KILN_SHUFFLE(__shfl_xor, int, (own ^ step) <= last ? own ^ step : own)
#undef KILN_SHUFFLE

namespace kiln_cuda {

/// Calls `visit(lane, its value)` for each lane of `mask` that has not exited.
template <typename T, typename Visit>
void for_each_lane(unsigned mask, T value, const Visit& visit) {
  for (unsigned left = __ballot_sync(mask, 1); left != 0; left &= left - 1) {
    const int source = __builtin_ctz(left);
    visit(source, shuffle(mask, value, source));
  }
}

template <typename T, typename Combine>
T reduce(unsigned mask, T value, const Combine& combine) {
  T result = value;
  for_each_lane(mask, value, [&](unsigned source, T other) {
    result = source != lane() ? combine(result, other) : result;
  });
  return result;
}

} // namespace kiln_cuda

template <typename T>
unsigned __match_any_sync(unsigned mask, T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  unsigned matches = 0;
  kiln_cuda::for_each_lane(mask, bits, [&](int source, unsigned long long other) {
    matches |= static_cast<unsigned>(other == bits) << source;
  });
  return matches;
}

template <typename T>
unsigned __match_all_sync(unsigned mask, T value, int* are_all_equal) {
  const unsigned present = __ballot_sync(mask, 1);
  *are_all_equal = __match_any_sync(mask, value) == present;
  return *are_all_equal != 0 ? mask : 0;
}

#define KILN_REDUCE(name, T, formula)                                                              \
  inline T __reduce_##name##_sync(unsigned mask, T value) {                                        \
    return kiln_cuda::reduce(mask, value, [](T a, T b) -> T { return formula; });                  \
  }
KILN_REDUCE(add, unsigned, a + b)
KILN_REDUCE(add, int, static_cast<unsigned>(a) + b)
KILN_REDUCE(min, unsigned, a < b ? a : b)
KILN_REDUCE(min, int, a < b ? a : b)
KILN_REDUCE(max, unsigned, a < b ? b : a)
KILN_REDUCE(max, int, a < b ? b : a)
KILN_REDUCE(and, unsigned, (a & b))
KILN_REDUCE(or, unsigned, a | b)
KILN_REDUCE(xor, unsigned, a ^ b)
#undef KILN_REDUCE
