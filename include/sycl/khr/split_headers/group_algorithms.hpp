// sycl_khr_split_headers: the group functions and algorithms.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/joint_algorithms.hpp>
