// sycl_khr_split_headers: the function objects.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/functional.hpp>
