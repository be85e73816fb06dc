// The benchmark kernels in plain SYCL 2020. Kiln and DPC++ both build this file.
#include "sycl_launch.hpp"

#include <new>

namespace bench {

sycl::queue& queue() {
  static sycl::queue only{sycl::property::queue::in_order{}};
  return only;
}

std::string device::name() { return queue().get_device().get_info<sycl::info::device::name>(); }
bool device::is_gpu() { return queue().get_device().is_gpu(); }
void device::release(void* memory) { sycl::free(memory, queue()); }
void device::copy(void* to, const void* from, size_t bytes) {
  queue().memcpy(to, from, bytes).wait();
}
void device::wait() { queue().wait(); }

void* device::allocate(size_t bytes) {
  void* memory = sycl::malloc_device(bytes, queue());
  if (!memory) {
    throw std::bad_alloc();
  }
  return memory;
}

namespace {

template <typename Workload>
void map(const Workload& w, typename Workload::result* out) {
  launch_items(w, out, [held = w]() -> const Workload& { return held; });
}

void map_3d(const laplace_3d& w, double* out) {
  queue().parallel_for(sycl::range<3>(w.depth, w.grid.height, w.grid.width), [=](sycl::item<3> at) {
    out[at.get_linear_id()] = item(w, at[0], at[1], at[2]);
  });
}

template <typename Workload>
void sum(const Workload& w, typename Workload::result* out) {
  const auto total = sycl::reduction(out, sycl::plus<typename Workload::result>(),
                                     sycl::property::reduction::initialize_to_identity{});
  queue().parallel_for(sycl::range<1>(w.count), total,
                       [=](sycl::id<1> i, auto& partial) { partial += item(w, i); });
}

sycl::nd_range<1> groups_over(size_t count) { return {count, group_size}; }

sycl::nd_range<2> tiles_over(grid2 grid) { return {{grid.height, grid.width}, {tile, tile}}; }

void multiply_tiles(const matmul_tiled& w, float* out) {
  queue().submit([&](sycl::handler& handler) {
    const sycl::local_accessor<float, 2> a({tile, tile}, handler), b({tile, tile}, handler);
    handler.parallel_for(tiles_over(w.grid), [=](sycl::nd_item<2> at) {
      const size_t row = at.get_global_id(0), column = at.get_global_id(1);
      const size_t y = at.get_local_id(0), x = at.get_local_id(1);
      float sum = 0;
      for (size_t start = 0; start < w.depth; start += tile) {
        a[y][x] = w.a[row * w.depth + start + x];
        b[y][x] = w.b[(start + y) * w.grid.width + column];
        sycl::group_barrier(at.get_group());
        for (int k = 0; k < tile; ++k) {
          sum += a[y][k] * b[k][x];
        }
        sycl::group_barrier(at.get_group());
      }
      out[row * w.grid.width + column] = sum;
    });
  });
}

void transpose_tiles(const transpose& w, float* out) {
  queue().submit([&](sycl::handler& handler) {
    const sycl::local_accessor<float, 2> block({tile, tile + 1}, handler);
    handler.parallel_for(tiles_over(w.grid), [=](sycl::nd_item<2> at) {
      const size_t top = at.get_group(0) * tile, left = at.get_group(1) * tile;
      const size_t y = at.get_local_id(0), x = at.get_local_id(1);
      block[y][x] = w.matrix[(top + y) * w.grid.width + left + x];
      sycl::group_barrier(at.get_group());
      out[(left + y) * w.grid.height + top + x] = block[x][y];
    });
  });
}

void attract_tiles(const nbody_tiled& w, xyz* out) {
  queue().submit([&](sycl::handler& handler) {
    const sycl::local_accessor<body> others(group_size, handler);
    handler.parallel_for(groups_over(w.count), [=](sycl::nd_item<1> at) {
      const body self = w.bodies[at.get_global_id(0)];
      xyz sum{};
      for (size_t start = 0; start < w.count; start += group_size) {
        others[at.get_local_id(0)] = w.bodies[start + at.get_local_id(0)];
        sycl::group_barrier(at.get_group());
        for (int j = 0; j < group_size; ++j) {
          attract(sum, self, others[j], w.softening);
        }
        sycl::group_barrier(at.get_group());
      }
      out[at.get_global_id(0)] = sum;
    });
  });
}

void sum_by_tree(const tree_sum& w, float* out) {
  queue().submit([&](sycl::handler& handler) {
    const sycl::local_accessor<float> partial(group_size, handler);
    handler.parallel_for(groups_over(w.count), [=](sycl::nd_item<1> at) {
      const size_t i = at.get_local_id(0);
      partial[i] = w.values[at.get_global_id(0)];
      for (size_t half = group_size / 2; half > 0; half /= 2) {
        sycl::group_barrier(at.get_group());
        if (i < half) {
          partial[i] += partial[i + half];
        }
      }
      if (i == 0) {
        out[at.get_group(0)] = partial[0];
      }
    });
  });
}

void scan_groups(const group_scan& w, int* out) {
  queue().parallel_for(groups_over(w.count), [=](sycl::nd_item<1> at) {
    const size_t i = at.get_global_id(0);
    out[i] = sycl::inclusive_scan_over_group(at.get_group(), w.values[i], sycl::plus<int>());
  });
}

void count_samples(const histogram& w, unsigned* out) {
  using local_counter =
      sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                       sycl::access::address_space::local_space>;
  using global_counter =
      sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device,
                       sycl::access::address_space::global_space>;
  constexpr int share = histogram::samples_per_item;
  queue().memset(out, 0, histogram::bins * sizeof(unsigned));
  queue().submit([&](sycl::handler& handler) {
    const sycl::local_accessor<unsigned> counts(histogram::bins, handler);
    handler.parallel_for(groups_over(w.count / share), [=](sycl::nd_item<1> at) {
      const size_t i = at.get_local_id(0);
      counts[i] = 0;
      sycl::group_barrier(at.get_group());
      for (int k = 0; k < share; ++k) {
        local_counter(counts[w.samples[(at.get_group(0) * share + k) * group_size + i]]) += 1U;
      }
      sycl::group_barrier(at.get_group());
      global_counter{out[i]} += counts[i];
    });
  });
}

const registration kernels{implement<tiny, map>(),
                           implement<triad, map>(),
                           implement<nbody, map>(),
                           implement<pair_forces, map>(),
                           implement<nonbonded, map>(),
                           implement<nearest_centre, map>(),
                           implement<black_scholes, map>(),
                           implement<structure_factor, map>(),
                           implement<spmv, map>(),
                           implement<heat_2d, map>(),
                           implement<convolution, map>(),
                           implement<mandelbrot, map>(),
                           implement<matmul_naive, map>(),
                           implement<laplace_3d, map_3d>(),
                           implement<dot, sum>(),
                           implement<monte_carlo, sum>(),
                           implement<matmul_tiled, multiply_tiles>(),
                           implement<transpose, transpose_tiles>(),
                           implement<nbody_tiled, attract_tiles>(),
                           implement<tree_sum, sum_by_tree>(),
                           implement<group_scan, scan_groups>(),
                           implement<histogram, count_samples>()};

} // namespace
} // namespace bench
