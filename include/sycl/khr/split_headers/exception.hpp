// sycl_khr_split_headers: exceptions and error codes.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/khr/split_headers/version.hpp>
