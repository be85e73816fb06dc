// sycl_khr_split_headers: marray and its aliases.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/aliases.hpp>
