// sycl_khr_split_headers: the integer functions.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/integer.hpp>
