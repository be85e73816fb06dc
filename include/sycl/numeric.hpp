// Numeric types and built-in functions.
#pragma once

#include <sycl/detail/config.hpp>
