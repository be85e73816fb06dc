// SYCL 2020 under the names of SYCL 1.2.1.
#pragma once

#include <sycl/sycl.hpp>

namespace cl {
namespace sycl = ::sycl;
}
