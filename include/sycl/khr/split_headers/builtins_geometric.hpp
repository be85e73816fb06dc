// sycl_khr_split_headers: the geometric functions.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/geometric.hpp>
