// sycl_khr_split_headers: the macros of SYCL and of its extensions.
#pragma once

#include <sycl/detail/config.hpp>
