// sycl_khr_split_headers: the back ends, and objects made from theirs.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/interop.hpp>
