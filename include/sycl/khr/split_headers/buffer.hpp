// sycl_khr_split_headers: buffers, with their allocator and properties.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/buffer.hpp>
