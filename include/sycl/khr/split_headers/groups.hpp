// sycl_khr_split_headers: work-groups, sub-groups and their barriers.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/work/group.hpp>
