// What all the kernels use. "forces.hpp" is generated: it defines `real`, `cluster_size`, and each
// kind of force's energy and number of columns.
#pragma once

#include "forces.hpp"
#include "view.hpp"

namespace simulation {

/// A particle as the pair force sees it: inside the box, and in that force's precision.
struct bead {
  real at[3];
  int particle; ///< -1 for padding.
};

struct bead_force {
  real along[3];
  real energy;
};

/// Three numbers for each periodic image, with the last axis varying fastest.
extern const real image_shifts[];

using atomic_int = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

inline int global_id() { return sycl::khr::this_nd_item<1>().get_global_id(0); }
inline int cluster_id() { return sycl::khr::this_nd_item<1>().get_group(0); }
inline int member_id() { return sycl::khr::this_nd_item<1>().get_local_id(0); }

inline bead* beads_of(const view& system) { return static_cast<bead*>(system.beads); }

template <typename A, typename B>
auto dot(const A* a, const B* b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

} // namespace simulation
