// Times what an application pays around its kernels, in CUDA. Copies stand in for shared memory.
#include "around_kernels.hpp"
#include "cuda_check.hpp"

namespace {

using namespace bench::around;

__device__ std::size_t own() { return blockIdx.x * group + threadIdx.x; }

__global__ void set_to_one(float* y) { y[own()] = 1; }
__global__ void add_one(float* y) { y[own()] += 1; }
__global__ void relax_once(float* y, const float* x) { y[own()] = y[own()] / 2 + x[own()]; }
__global__ void twice(float* y, const float* x) { y[own()] = 2 * x[own()]; }

__global__ void through_tile(float* y) {
  extern __shared__ float cells[];
  cells[threadIdx.x * (tile / group)] = 1;
  __syncthreads();
  y[own()] = cells[tile - tile / group];
}

__global__ void settle(float* y, const float* x) {
  float value = x[own()];
  for (int step = 0; step < long_loop; ++step) {
    value = value * 0.5F + 1;
  }
  y[own()] = value;
}

__global__ void add_up(float* total, const float* x) {
  float partial = 0;
  for (std::size_t i = own(); i < summed; i += gridDim.x * group) {
    partial += x[i];
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    partial += __shfl_down_sync(~0U, partial, distance);
  }
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(total, partial);
  }
}

__global__ void add_to_bins(float* totals, const float* x) {
  __shared__ float counts[bins];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (std::size_t i = own(); i < binned; i += 1024 * group) {
    atomicAdd(&counts[bin_of(i)], x[i]);
  }
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], counts[threadIdx.x]);
}

float* allocate(std::size_t size) {
  float* made = nullptr;
  check(cudaMalloc(&made, size * sizeof(float)));
  return made;
}

struct cuda_gpu {
  float* x = allocate(count);
  float* y = allocate(count);
  float* pinned = nullptr;
  cudaStream_t streams[independent];

  cuda_gpu() {
    check(cudaMallocHost(&pinned, bytes));
    for (cudaStream_t& stream : streams) {
      check(cudaStreamCreate(&stream));
    }
    check(cudaFuncSetAttribute(through_tile, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               tile * sizeof(float)));
  }

  static void wait() { check(cudaDeviceSynchronize()); }

  void copy(void* to, const void* from, std::size_t size) {
    check(cudaMemcpy(to, from, size, cudaMemcpyDefault));
    wait();
  }
  void clear(void* start, std::size_t size) {
    check(cudaMemset(start, 0, size));
    wait();
  }

  void use_new_memory(float* last) {
    float* const fresh = allocate(allocated);
    set_to_one<<<allocated / group, group>>>(fresh);
    wait();
    if (last != nullptr) {
      copy(last, fresh + allocated - 1, sizeof *last);
    }
    check(cudaFree(fresh));
  }

  void relax(std::size_t size, int launches) {
    for (int launch = 0; launch < launches; ++launch) {
      relax_once<<<size / group, group, 0, streams[0]>>>(y, x);
    }
    wait();
  }

  float increase_shared() {
    std::vector<float> values(count, 1.F);
    increase(values);
    return read_each_page(values.data());
  }

  float sum() {
    float total = 0;
    check(cudaMemsetAsync(y, 0, sizeof total));
    add_up<<<256, group>>>(y, x);
    check(cudaMemcpy(&total, y, sizeof total, cudaMemcpyDefault));
    return total;
  }

  void increase(std::vector<float>& values) {
    float* const cells = allocate(count);
    copy(cells, values.data(), bytes);
    add_one<<<count / group, group>>>(cells);
    copy(values.data(), cells, bytes);
    check(cudaFree(cells));
  }

  void double_by_groups() {
    twice<<<count / group, group>>>(y, x);
    wait();
  }

  void use_local_memory() {
    through_tile<<<4, group, tile * sizeof(float)>>>(y);
    wait();
  }

  void run_side_by_side() {
    for (std::size_t k = 0; k < independent; ++k) {
      settle<<<1, group, 0, streams[k]>>>(y + k * group, x);
    }
    wait();
  }

  void count_in_bins() {
    add_to_bins<<<1024, group>>>(y, x);
    wait();
  }
};

} // namespace

int main() {
  cuda_gpu gpu;
  return time_all(gpu);
}
