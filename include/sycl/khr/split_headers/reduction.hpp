// sycl_khr_split_headers: reductions and reducers.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/reduction_kernel.hpp>
