// sycl_khr_split_headers: atomic operations and fences.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/atomic.hpp>
#include <sycl/work/atomic_fence.hpp>
