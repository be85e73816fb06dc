// sycl_khr_split_headers: the maths functions.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/math.hpp>
#include <sycl/numeric/math_pairs.hpp>
