// A scenario needs a process of its own. The program's argument names one, and it prints its
// result.
#pragma once

#include <sycl/ext/kiln.hpp>

#include <cstdio>
#include <map>

inline std::map<std::string_view, void (*)()>& scenarios() {
  static std::map<std::string_view, void (*)()> all;
  return all;
}

#define SCENARIO(name)                                                                             \
  void name##_scenario();                                                                          \
  const bool name##_is_listed = scenarios().emplace(#name, name##_scenario).second;                \
  void name##_scenario()

/// Runs a kernel of two work-groups that each wait for the other, so that it ends only if two
/// threads run it. With `waits` false it is a very short one.
inline sycl::event meet(sycl::queue& queue, int* arrivals, bool waits) {
  return queue.parallel_for(sycl::nd_range<1>(2, 1), [=](sycl::nd_item<1>) {
    const sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system> count(
        *arrivals);
    for (++count; waits && count % 2 != 0;) {
    }
  });
}
