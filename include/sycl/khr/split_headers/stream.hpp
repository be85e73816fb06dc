// sycl_khr_split_headers: output from kernels.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/stream.hpp>
