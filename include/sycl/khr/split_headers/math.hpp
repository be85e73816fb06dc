// sycl_khr_split_headers: every built-in function.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/builtins.hpp>
