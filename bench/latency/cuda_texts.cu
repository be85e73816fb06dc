// Times ten CUDA texts in NVRTC.
#include "cuda_texts.hpp"
#include "nvrtc.hpp"

namespace {

using namespace bench::texts;

struct nvrtc_gpu {
  std::string architecture = nvrtc_architecture();
  float* in = nullptr;
  float* out = nullptr;

  explicit nvrtc_gpu(const std::vector<float>& values) {
    check(cudaMalloc(&in, count * sizeof(float)));
    check(cudaMalloc(&out, count * sizeof(float)));
    check(cudaMemcpy(in, values.data(), count * sizeof(float), cudaMemcpyDefault));
    check(cudaDeviceSynchronize());
  }

  cudaKernel_t compile(const std::string& source) const {
    return load_kernel(compile_to_ptx(source, architecture), "run");
  }
  void launch(cudaKernel_t kernel, int groups) {
    int size = side;
    void* arguments[] = {&in, &out, &size};
    check(cudaLaunchKernel(kernel, groups, group, arguments, 0, nullptr));
  }
  float result() const {
    float value = 0;
    check(cudaMemcpy(&value, out + probe, sizeof value, cudaMemcpyDefault));
    return value;
  }
};

} // namespace

int main() { return time_all<nvrtc_gpu>(); }
