// What happens as a program starts on CUDA. usage: cuda_start SCENARIO [LIBRARY]
#include "fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <dlfcn.h>
#include <thread>

namespace {

using fake_cuda::calls_of;
using namespace std::chrono_literals;

void launch(sycl::queue& queue) {
  queue.single_task([cell = sycl::malloc_device<int>(1, queue)] { *cell = 1; }).wait_and_throw();
}

bool loads_before_the_launch() {
  sycl::queue queue;
  while (calls_of("cuModuleLoadData") == 0) {
    std::this_thread::sleep_for(1ms);
  }
  launch(queue);
  return fake_cuda::take_launches().size() == 1;
}

bool asks_for_a_context_once() {
  sycl::device::get_devices();
  fake_cuda::fail_next("cuDevicePrimaryCtxRetain", fake_cuda::status::out_of_memory);
  try {
    const sycl::queue queue;
  } catch (const sycl::exception&) {
    std::this_thread::sleep_for(50ms);
    return calls_of("cuDevicePrimaryCtxRetain") == 1;
  }
  return false;
}

} // namespace

int main(int argc, char** argv) {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "first") {
    sycl::queue queue;
    launch(queue);
    return queue.get_backend() == sycl::backend::ext_oneapi_cuda ? 0 : 1;
  }
  const bool holds = scenario == "again"  ? loads_before_the_launch()
                     : scenario == "full" ? asks_for_a_context_once()
                                          : argc > 2 && dlopen(argv[2], RTLD_NOW) != nullptr;
  return holds ? 0 : 1;
}
