// Times graphs.cpp's step of 20 small kernels as a CUDA graph.
#include "checked_rows.hpp"
#include "cuda_check.hpp"

#include <cmath>
#include <vector>

namespace {

constexpr int length = 1024;
constexpr int arrays = 4;
constexpr int kernels = 20;
constexpr int group = 256;

__global__ void blend(float* to, const float* from, float share) {
  const unsigned i = blockIdx.x * group + threadIdx.x;
  to[i] += share * (from[i] - to[i]);
}

template <typename Blend>
void step(float* values, Blend run) {
  for (int k = 0; k < kernels; ++k) {
    run(values + k % arrays * length, values + (k + 1) % arrays * length, 1.F / (k + 2));
  }
}

} // namespace

int main() {
  constexpr int steps = 200;
  constexpr int samples = 9;
  std::vector<float> expected(arrays * length);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = i % 101 / 101.F;
  }
  float* values = nullptr;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  check(cudaMalloc(&values, sizeof(float) * expected.size()));
  check(cudaMemcpy(values, expected.data(), sizeof(float) * expected.size(), cudaMemcpyDefault));
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  step(values,
       [&](auto... arguments) { blend<<<length / group, group, 0, stream>>>(arguments...); });
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&instance, graph, 0));

  const auto replay = [&] {
    for (int i = 0; i < steps; ++i) {
      check(cudaGraphLaunch(instance, stream));
    }
    check(cudaStreamSynchronize(stream));
  };
  const auto is_right = [&] {
    for (int i = 0; i < steps * (samples + 1); ++i) {
      step(expected.data(),
           [](float* to, float* from, float share) { *to += share * (*from - *to); });
    }
    float first = 0;
    check(cudaMemcpy(&first, values, sizeof first, cudaMemcpyDefault));
    return std::abs(first - expected[0]) < 1e-5F;
  };
  bench::checked_rows rows;
  rows.time("20_small_kernels", samples, replay, is_right, steps);
  return rows.status();
}
