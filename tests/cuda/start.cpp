// What happens as a program starts on CUDA. usage: cuda_start SCENARIO [LIBRARY]
#include "fake_driver.hpp"

#include <sycl/sycl.hpp>

#include <dlfcn.h>
#include <filesystem>
#include <thread>

namespace {

using fake_cuda::calls_of;
using namespace std::chrono_literals;

void launch(sycl::queue& queue) {
  queue.single_task([cell = sycl::malloc_device<int>(1, queue)] { *cell = 1; }).wait_and_throw();
}

/// The second kernel is loaded once the first is wholly ready.
void launch_two(sycl::queue& queue) {
  launch(queue);
  queue.single_task([] {}).wait_and_throw();
}

bool loads_before_the_launch() {
  sycl::queue queue;
  while (calls_of("cuModuleLoadData") < 2) {
    std::this_thread::sleep_for(1ms);
  }
  std::filesystem::remove_all(std::getenv("KILN_CACHE_DIR"));
  launch(queue);
  return fake_cuda::take_launches().size() == 1 && calls_of("cuLinkComplete") == 0;
}

bool enables_a_peer_once() {
  const auto gpus = sycl::device::get_devices(sycl::info::device_type::gpu);
  const auto throws = [](sycl::errc code, const auto& call) {
    try {
      call();
    } catch (const sycl::exception& error) {
      return error.code() == code;
    }
    return false;
  };
  const auto enable = [&] { gpus.at(0).ext_oneapi_enable_peer_access(gpus.at(1)); };
  const auto disable = [&] { gpus[0].ext_oneapi_disable_peer_access(gpus[1]); };
  enable();
  const bool is_open =
      calls_of("cuCtxEnablePeerAccess") == 1 && throws(sycl::errc::invalid, enable);
  disable();
  fake_cuda::fail_next("cuCtxEnablePeerAccess", fake_cuda::status::too_many_peers);
  return is_open && throws(sycl::errc::invalid, disable) &&
         throws(sycl::errc::feature_not_supported,
                [&] { gpus[1].ext_oneapi_enable_peer_access(gpus[0]); });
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
    launch_two(queue);
    return queue.get_backend() == sycl::backend::ext_oneapi_cuda ? 0 : 1;
  }
  const bool holds = scenario == "again"   ? loads_before_the_launch()
                     : scenario == "peers" ? enables_a_peer_once()
                     : scenario == "full"  ? asks_for_a_context_once()
                                           : argc > 2 && dlopen(argv[2], RTLD_NOW) != nullptr;
  return holds ? 0 : 1;
}
