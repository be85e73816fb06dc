// sycl_khr_split_headers: the accessors of buffers and of local memory.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/accessor.hpp>
#include <sycl/runtime/local_accessor.hpp>
