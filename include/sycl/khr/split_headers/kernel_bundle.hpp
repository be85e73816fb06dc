// sycl_khr_split_headers: kernels, their bundles and specialization ids.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/kernel_bundle.hpp>
