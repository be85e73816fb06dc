// sycl_khr_split_headers: multi_ptr and its aliases.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/multi_ptr.hpp>
