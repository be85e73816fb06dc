// Throws a sycl::exception from any layer of the runtime library.
#pragma once

#include "base/text.hpp"

#include <sycl/exception.hpp>

namespace kiln {

using sycl::errc;

template <typename... Parts>
[[noreturn]] void fail(errc code, const Parts&... parts) {
  throw sycl::exception(code, concat(parts...));
}

} // namespace kiln
