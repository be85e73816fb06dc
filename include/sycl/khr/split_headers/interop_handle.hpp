// sycl_khr_split_headers: a host task's way to native objects.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/interop.hpp>
