// sycl_khr_split_headers: the command group's handler.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/handler.hpp>
