// sycl_khr_split_headers: devices, selectors and aspects.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/device.hpp>
