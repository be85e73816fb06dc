// sycl_khr_split_headers: the alias byte.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/aliases.hpp>
