// sycl_khr_split_headers: unified shared memory.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/usm.hpp>
