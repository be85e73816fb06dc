// Times new CUDA text to PTX, and to a kernel's result, through NVRTC and the driver.
#include "morse.hpp"

#include <nvrtc.h>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) {
    throw std::runtime_error(nvrtcGetErrorString(status));
  }
}

std::string compile(const std::string& text, const std::string& architecture) {
  const std::string source = "__device__ " + text + R"(
extern "C" __global__ void tabulate(double* values, double step) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = morse(1 + i * step);
})";
  const char* option = architecture.c_str();
  nvrtcProgram program;
  size_t size = 0;
  check(nvrtcCreateProgram(&program, source.c_str(), "morse.cu", 0, nullptr, nullptr));
  check(nvrtcCompileProgram(program, 1, &option));
  check(nvrtcGetPTXSize(program, &size));
  std::string ptx(size, '\0');
  check(nvrtcGetPTX(program, ptx.data()));
  check(nvrtcDestroyProgram(&program));
  return ptx;
}

double run(const std::string& ptx, double* values) {
  constexpr int block = 64;
  double step = bench::morse_step;
  void* arguments[] = {&values, &step};
  cudaLibrary_t library;
  cudaKernel_t kernel;
  double last = 0;
  check(cudaLibraryLoadData(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check(cudaLibraryGetKernel(&kernel, library, "tabulate"));
  check(cudaLaunchKernel(kernel, bench::morse_count / block, block, arguments, 0, nullptr));
  check(cudaMemcpy(&last, values + bench::morse_count - 1, sizeof last, cudaMemcpyDeviceToHost));
  check(cudaLibraryUnload(library));
  return last;
}

} // namespace

int main() {
  constexpr int texts = 8;
  cudaDeviceProp device;
  double* values = nullptr;
  check(cudaGetDeviceProperties(&device, 0));
  check(cudaMalloc(&values, bench::morse_count * sizeof(double)));
  const std::string architecture =
      "--gpu-architecture=compute_" + std::to_string(10 * device.major + device.minor);
  bench::time_texts(texts, [&](int depth) {
    std::string ptx;
    bench::report("text_to_code", bench::seconds_for([&] {
                    ptx = compile(bench::morse_text(depth, "exp"), architecture);
                  }));
    return run(ptx, values);
  });
  check(cudaFree(values));
}
