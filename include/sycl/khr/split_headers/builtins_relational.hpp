// sycl_khr_split_headers: the relational functions.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/numeric/relational.hpp>
