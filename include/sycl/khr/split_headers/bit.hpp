// sycl_khr_split_headers: bit_cast.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/bit_cast.hpp>
