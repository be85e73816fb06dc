// Throws a sycl::exception from any layer of the runtime library, or prints one.
#pragma once

#include "base/text.hpp"

#include <sycl/exception.hpp>

namespace kiln {

using sycl::errc;

template <typename... Parts>
[[noreturn]] void fail(errc code, const Parts&... parts) {
  throw sycl::exception(code, concat(parts...));
}

/// Writes "kiln: CONTEXT: MESSAGE" to stderr, for an error that has nowhere else to go.
void print_error(const char* context, const std::exception_ptr& error);

} // namespace kiln
