// sycl_khr_split_headers: the type half.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/half.hpp>
