// sycl_khr_split_headers: h_item and private_memory.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/private_memory.hpp>
