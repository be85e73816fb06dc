// Removes a signal's high frequencies with cuFFT, between kernels, and with one wait at the end.
//
// kiln++ -O2 cufft_filter.cpp -L/usr/local/cuda/lib64 -lcufft -o cufft_filter
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>

// From <cufft.h>, so that this file compiles with no toolkit.
extern "C" {
int cufftPlan1d(int* plan, int size, int type, int batch);
int cufftSetStream(int plan, CUstream_st* stream);
int cufftExecC2C(int plan, sycl::float2* input, sycl::float2* output, int direction);
int cufftDestroy(int plan);
}

namespace {

constexpr int complex_to_complex = 0x29;
constexpr int forward = -1;
constexpr int inverse = 1;
constexpr int size = 4096;

void check(int status) {
  if (status != 0) {
    throw std::runtime_error("cuFFT failed with status " + std::to_string(status));
  }
}

float wave(int frequency, int i) {
  return sycl::sinpi(2.F * static_cast<float>(frequency * i) / size);
}

void transform(sycl::queue& queue, int plan, sycl::float2* signal, int direction) {
  queue.submit([&](sycl::handler& group) {
    group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle& handle) {
      check(cufftSetStream(plan, handle.get_native_queue<sycl::backend::ext_oneapi_cuda>()));
      check(cufftExecC2C(plan, signal, signal, direction));
    });
  });
}

} // namespace

int main() try {
  sycl::queue queue{sycl::property::queue::in_order{}};
  if (queue.get_backend() != sycl::backend::ext_oneapi_cuda) {
    throw std::runtime_error("cuFFT needs one of NVIDIA's GPUs, on the CUDA back end");
  }
  auto* signal = sycl::malloc_device<sycl::float2>(size, queue);
  auto* error = sycl::malloc_host<float>(1, queue);
  int plan = 0;
  check(cufftPlan1d(&plan, size, complex_to_complex, 1));

  *error = 0;
  queue.parallel_for(size, [=](int i) { signal[i] = {wave(3, i) + wave(700, i), 0.F}; });
  transform(queue, plan, signal, forward);
  queue.parallel_for(size,
                     [=](int i) { signal[i] *= sycl::min(i, size - i) < 100 ? 1.F / size : 0.F; });
  transform(queue, plan, signal, inverse);
  queue.parallel_for(size, sycl::reduction(error, sycl::maximum<>()),
                     [=](sycl::id<1> i, auto& largest) {
                       largest.combine(sycl::fabs(signal[i].x() - wave(3, static_cast<int>(i[0]))));
                     });
  queue.wait_and_throw();

  std::printf("the slow wave is left, to within %.1e\n", *error);
  const bool is_right = *error < 1e-5F;
  check(cufftDestroy(plan));
  sycl::free(signal, queue);
  sycl::free(error, queue);
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "cufft_filter: %s\n", failure.what());
  return 1;
}
