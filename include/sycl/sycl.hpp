// All of SYCL 2020, with the extensions of Khronos and of DPC++.
#pragma once

#include <sycl/numeric.hpp>
#include <sycl/runtime.hpp>
#include <sycl/work.hpp>

#include <sycl/ext/oneapi.hpp>
#include <sycl/khr.hpp>

// Programs written for other implementations use assert without including it.
#include <cassert>

#ifndef KILN_NO_STANDARD_HEADERS
#include <sycl/detail/standard_headers.hpp>

// Like those headers' names, these old ones of DPC++'s may clash with a program's own.
namespace sycl {
using ext::intel::device_ptr;
using ext::intel::host_ptr;
} // namespace sycl
#endif
