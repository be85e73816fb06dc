// Brings what kernels print to the standard output.
#pragma once

#include <sycl/detail/launch.hpp>

#include <string_view>

namespace sycl::detail {

/// Writes `text` whole and flushes it. A `warning` that is not empty goes to the standard error.
void print(std::string_view text, std::string_view warning);

/// Makes a log for printf that is printed when the command group's kernel has run.
void* open_print_log(handler& group);

} // namespace sycl::detail
