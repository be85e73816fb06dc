// Launches a workload's items in plain SYCL.
#pragma once

#include "../harness/device.hpp"

#include <sycl/sycl.hpp>

namespace bench {
namespace math = sycl;
}

#include "items.hpp"

namespace bench {

sycl::queue& queue();

/// Runs `make()`'s item for each output. `make` lets a kernel hold the workload in another form.
template <typename Workload, typename Make>
void launch_items(const Workload& w, typename Workload::result* out, Make make) {
  if constexpr (requires { w.grid.width; }) {
    queue().parallel_for(sycl::range<2>(w.grid.height, w.grid.width), [=](sycl::item<2> at) {
      out[at.get_linear_id()] = item(make(), at[0], at[1]);
    });
  } else {
    queue().parallel_for(sycl::range<1>(w.count), [=](sycl::id<1> i) { out[i] = item(make(), i); });
  }
}

} // namespace bench
