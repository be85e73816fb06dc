// sycl_khr_split_headers: the list of properties.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/property_list.hpp>
