// Numeric types and built-in functions.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/numeric/aliases.hpp>
#include <sycl/numeric/bit_cast.hpp>
#include <sycl/numeric/builtins.hpp>
#include <sycl/numeric/half.hpp>
#include <sycl/numeric/marray.hpp>
#include <sycl/numeric/multi_ptr.hpp>
#include <sycl/numeric/span.hpp>
#include <sycl/numeric/vec.hpp>
