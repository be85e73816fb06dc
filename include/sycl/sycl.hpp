// All of SYCL 2020.
#pragma once

#include <sycl/numeric.hpp>
#include <sycl/runtime.hpp>
#include <sycl/work.hpp>

// Programs written for other implementations use assert without including it.
#include <cassert>
