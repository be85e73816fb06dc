// Times new CUDA text to PTX, and to a kernel's result, through NVRTC and the driver.
#include "morse.hpp"
#include "nvrtc.hpp"

namespace {

constexpr const char* tabulate = R"(
extern "C" __global__ void tabulate(double* values, double step) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = morse(1 + i * step);
})";

double run(const std::string& ptx, double* values) {
  constexpr int block = 64;
  double step = bench::morse_step;
  void* arguments[] = {&values, &step};
  double last = 0;
  check(cudaLaunchKernel(load_kernel(ptx, "tabulate"), bench::morse_count / block, block, arguments,
                         0, nullptr));
  check(cudaMemcpy(&last, values + bench::morse_count - 1, sizeof last, cudaMemcpyDeviceToHost));
  return last;
}

} // namespace

int main() {
  constexpr int texts = 8;
  double* values = nullptr;
  check(cudaMalloc(&values, bench::morse_count * sizeof(double)));
  const std::string architecture = nvrtc_architecture();
  bench::time_texts(texts, [&](int depth) {
    std::string ptx;
    bench::report("text_to_code", bench::seconds_for([&] {
                    ptx = compile_to_ptx("__device__ " + bench::morse_text(depth, "exp") + tabulate,
                                         architecture);
                  }));
    return run(ptx, values);
  });
  check(cudaFree(values));
}
