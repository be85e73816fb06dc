// sycl_khr_split_headers: a kernel's way to specialization constants.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/specialization.hpp>
