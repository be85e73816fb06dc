// The benchmark kernels in CUDA, with the same algorithms as in SYCL.
#include "../harness/device.hpp"

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>

#include <stdexcept>

namespace bench::math {
using ::cos, ::erf, ::erfc, ::exp, ::log, ::rint, ::rsqrt, ::sin, ::sqrt;
}

#include "items.hpp"

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

const cudaDeviceProp& properties() {
  static const cudaDeviceProp known = [] {
    cudaDeviceProp found;
    check(cudaGetDeviceProperties(&found, 0));
    return found;
  }();
  return known;
}

unsigned blocks(size_t count, unsigned size) {
  return static_cast<unsigned>((count + size - 1) / size);
}

__device__ unsigned global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ unsigned global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

template <typename Workload>
__global__ void map_1d_kernel(const Workload w, typename Workload::result* __restrict__ out) {
  if (const size_t i = global_x(); i < w.count) {
    out[i] = item(w, i);
  }
}

template <typename Workload>
void map_1d(const Workload& w, typename Workload::result* out) {
  map_1d_kernel<<<blocks(w.count, group_size), group_size>>>(w, out);
}

constexpr dim3 plane_block(32, 8);

dim3 plane_blocks(grid2 grid, size_t depth = 1) {
  return dim3(blocks(grid.width, plane_block.x), blocks(grid.height, plane_block.y), depth);
}

template <typename Workload>
__global__ void map_2d_kernel(const Workload w, typename Workload::result* __restrict__ out) {
  if (const size_t x = global_x(), y = global_y(); x < w.grid.width && y < w.grid.height) {
    out[y * w.grid.width + x] = item(w, y, x);
  }
}

template <typename Workload>
void map_2d(const Workload& w, typename Workload::result* out) {
  map_2d_kernel<<<plane_blocks(w.grid), plane_block>>>(w, out);
}

__global__ void map_3d_kernel(const laplace_3d w, double* __restrict__ out) {
  if (const size_t x = global_x(), y = global_y(); x < w.grid.width && y < w.grid.height) {
    out[(blockIdx.z * w.grid.height + y) * w.grid.width + x] = item(w, blockIdx.z, y, x);
  }
}

void map_3d(const laplace_3d& w, double* out) {
  map_3d_kernel<<<plane_blocks(w.grid, w.depth), plane_block>>>(w, out);
}

template <typename Workload>
__global__ void sum_kernel(const Workload w, typename Workload::result* out) {
  using result = typename Workload::result;
  using block_reduce = cub::BlockReduce<result, group_size>;
  __shared__ typename block_reduce::TempStorage scratch;
  result partial = 0;
  for (size_t i = global_x(); i < w.count; i += gridDim.x * group_size) {
    partial += item(w, i);
  }
  partial = block_reduce(scratch).Sum(partial);
  if (threadIdx.x == 0) {
    atomicAdd(out, partial);
  }
}

template <typename Workload>
void sum(const Workload& w, typename Workload::result* out) {
  const int resident = properties().maxThreadsPerMultiProcessor * properties().multiProcessorCount;
  check(cudaMemsetAsync(out, 0, sizeof *out));
  sum_kernel<<<resident / group_size, group_size>>>(w, out);
}

struct dot_term {
  dot w;
  __device__ double operator()(size_t i) const { return item(w, i); }
};

void sum_with_cub(const dot& w, double* out) {
  const auto reduce = [&](void* scratch, size_t& bytes) {
    check(cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<size_t>(0),
                                             out, w.count, cuda::std::plus<>{}, dot_term{w}, 0.0));
  };
  static size_t bytes = 0;
  static void* const scratch = (reduce(nullptr, bytes), device::allocate(bytes));
  reduce(scratch, bytes);
}

dim3 tiles_over(grid2 grid) { return dim3(grid.width / tile, grid.height / tile); }

__global__ void multiply_tiles_kernel(const matmul_tiled w, float* __restrict__ out) {
  __shared__ float a[tile][tile], b[tile][tile];
  const size_t row = global_y(), column = global_x();
  const unsigned y = threadIdx.y, x = threadIdx.x;
  float sum = 0;
  for (size_t start = 0; start < w.depth; start += tile) {
    a[y][x] = w.a[row * w.depth + start + x];
    b[y][x] = w.b[(start + y) * w.grid.width + column];
    __syncthreads();
    for (int k = 0; k < tile; ++k) {
      sum += a[y][k] * b[k][x];
    }
    __syncthreads();
  }
  out[row * w.grid.width + column] = sum;
}

void multiply_tiles(const matmul_tiled& w, float* out) {
  multiply_tiles_kernel<<<tiles_over(w.grid), dim3(tile, tile)>>>(w, out);
}

__global__ void transpose_tiles_kernel(const transpose w, float* __restrict__ out) {
  __shared__ float block[tile][tile + 1];
  const size_t top = blockIdx.y * tile, left = blockIdx.x * tile;
  const unsigned y = threadIdx.y, x = threadIdx.x;
  block[y][x] = w.matrix[(top + y) * w.grid.width + left + x];
  __syncthreads();
  out[(left + y) * w.grid.height + top + x] = block[x][y];
}

void transpose_tiles(const transpose& w, float* out) {
  transpose_tiles_kernel<<<tiles_over(w.grid), dim3(tile, tile)>>>(w, out);
}

__global__ void attract_tiles_kernel(const nbody_tiled w, xyz* __restrict__ out) {
  __shared__ body others[group_size];
  const body self = w.bodies[global_x()];
  xyz sum{};
  for (size_t start = 0; start < w.count; start += group_size) {
    others[threadIdx.x] = w.bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < group_size; ++j) {
      attract(sum, self, others[j], w.softening);
    }
    __syncthreads();
  }
  out[global_x()] = sum;
}

void attract_tiles(const nbody_tiled& w, xyz* out) {
  attract_tiles_kernel<<<blocks(w.count, group_size), group_size>>>(w, out);
}

__global__ void sum_by_tree_kernel(const tree_sum w, float* __restrict__ out) {
  __shared__ float partial[group_size];
  const unsigned i = threadIdx.x;
  partial[i] = w.values[global_x()];
  for (unsigned half = group_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (i < half) {
      partial[i] += partial[i + half];
    }
  }
  if (i == 0) {
    out[blockIdx.x] = partial[0];
  }
}

void sum_by_tree(const tree_sum& w, float* out) {
  sum_by_tree_kernel<<<blocks(w.count, group_size), group_size>>>(w, out);
}

__global__ void scan_groups_kernel(const group_scan w, int* __restrict__ out) {
  using block_scan = cub::BlockScan<int, group_size, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ block_scan::TempStorage scratch;
  int value = w.values[global_x()];
  block_scan(scratch).InclusiveSum(value, value);
  out[global_x()] = value;
}

void scan_groups(const group_scan& w, int* out) {
  scan_groups_kernel<<<blocks(w.count, group_size), group_size>>>(w, out);
}

__global__ void count_samples_kernel(const histogram w, unsigned* __restrict__ out) {
  constexpr size_t share = histogram::samples_per_item;
  __shared__ unsigned counts[histogram::bins];
  const unsigned i = threadIdx.x;
  counts[i] = 0;
  __syncthreads();
  for (int k = 0; k < share; ++k) {
    atomicAdd(&counts[w.samples[(blockIdx.x * share + k) * group_size + i]], 1U);
  }
  __syncthreads();
  atomicAdd(&out[i], counts[i]);
}

void count_samples(const histogram& w, unsigned* out) {
  check(cudaMemsetAsync(out, 0, histogram::bins * sizeof(unsigned)));
  count_samples_kernel<<<blocks(w.count / histogram::samples_per_item, group_size), group_size>>>(
      w, out);
}

const registration kernels{implement<tiny, map_1d<tiny>>(),
                           implement<triad, map_1d<triad>>(),
                           implement<nbody, map_1d<nbody>>(),
                           implement<pair_forces, map_1d<pair_forces>>(),
                           implement<nonbonded, map_1d<nonbonded>>(),
                           implement<nearest_centre, map_1d<nearest_centre>>(),
                           implement<black_scholes, map_1d<black_scholes>>(),
                           implement<structure_factor, map_1d<structure_factor>>(),
                           implement<spmv, map_1d<spmv>>(),
                           implement<heat_2d, map_2d<heat_2d>>(),
                           implement<convolution, map_2d<convolution>>(),
                           implement<mandelbrot, map_2d<mandelbrot>>(),
                           implement<matmul_naive, map_2d<matmul_naive>>(),
                           implement<laplace_3d, map_3d>(),
                           implement<dot, sum<dot>>(),
                           implement<dot, sum_with_cub>("cub"),
                           implement<monte_carlo, sum<monte_carlo>>(),
                           implement<matmul_tiled, multiply_tiles>(),
                           implement<transpose, transpose_tiles>(),
                           implement<nbody_tiled, attract_tiles>(),
                           implement<tree_sum, sum_by_tree>(),
                           implement<group_scan, scan_groups>(),
                           implement<histogram, count_samples>()};

} // namespace

std::string device::name() { return properties().name; }
bool device::is_gpu() { return true; }
void device::release(void* memory) { cudaFree(memory); }

void* device::allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return memory;
}

void device::copy(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  wait();
}

void device::wait() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
}

} // namespace bench
