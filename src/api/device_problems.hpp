// For Kiln's own commands: why a driver or a device that is installed is not listed.
#pragma once

#include <sycl/detail/config.hpp>

#include <string>
#include <vector>

namespace sycl::detail {

struct device_problem {
  std::string driver;
  std::string cause;
};

/// Loads every driver.
KILN_API std::vector<device_problem> list_device_problems();

} // namespace sycl::detail
