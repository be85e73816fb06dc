// All of SYCL 2020.
#pragma once

#include <sycl/numeric.hpp>
#include <sycl/runtime.hpp>
#include <sycl/work.hpp>
