// sycl_khr_split_headers: the common functions.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/common.hpp>
