// sycl_khr_split_headers: the traits of types and of devices.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/multi_ptr.hpp>
#include <sycl/runtime/aspect.hpp>
#include <sycl/runtime/device_copyable.hpp>
#include <sycl/runtime/property_list.hpp>
#include <sycl/work/functional.hpp>
#include <sycl/work/group.hpp>
