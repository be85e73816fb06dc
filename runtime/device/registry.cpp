// Loads a driver once, and keeps what went wrong.
#include "device/registry.hpp"

#include <sycl/exception.hpp>

namespace kiln::runtime {

const std::vector<device*>& driver::devices() {
  const fork_delay until_loaded;
  std::call_once(loaded_, [&] {
    try {
      load();
    } catch (const sycl::exception& error) {
      problems_.emplace_back(error.what());
    }
  });
  return devices_;
}

const std::vector<std::string>& driver::problems() {
  devices();
  return problems_;
}

void driver::add_device(const std::function<device*()>& make) {
  try {
    devices_.push_back(make());
    devices_.back()->platform.devices.push_back(devices_.back());
  } catch (const sycl::exception& error) {
    problems_.emplace_back(error.what());
  }
}

} // namespace kiln::runtime
