// kiln devices
#include "commands.hpp"

#include "api/device_problems.hpp"
#include "base/settings.hpp"

#include <sycl/runtime.hpp>

#include <cstdio>

namespace kiln::cli {

int list_devices(const arguments& words) {
  expect_no_arguments(words);
  namespace info = sycl::info::device;
  const sycl::device chosen;
  // An index counts among all devices, so a filtered list shows none.
  const bool is_whole_list = settings::get().device.empty();
  int index = 0;
  for (const sycl::device& device : sycl::device::get_devices()) {
    std::printf("%s%s%s\n", is_whole_list ? (std::to_string(index++) + ": ").c_str() : "",
                device.get_info<info::name>().c_str(), device == chosen ? " (default)" : "");
    std::printf("   %s, driver %s; %s, %u compute units, %.1f GiB%s%s\n",
                device.get_platform().get_info<sycl::info::platform::name>().c_str(),
                device.get_info<info::driver_version>().c_str(), device.is_gpu() ? "GPU" : "CPU",
                device.get_info<info::max_compute_units>(),
                static_cast<double>(device.get_info<info::global_mem_size>()) / (1U << 30),
                device.has(sycl::aspect::fp64) ? ", fp64" : "",
                device.has(sycl::aspect::fp16) ? ", fp16" : "");
  }
  if (is_whole_list) {
    for (const auto& [driver, cause] : sycl::detail::list_device_problems()) {
      std::printf("Left out, from %s: %s\n", driver.c_str(), cause.c_str());
    }
  }
  return 0;
}

} // namespace kiln::cli
