// sycl_khr_split_headers: queues and their properties.
#pragma once

#include <sycl/khr/split_headers/version.hpp>
#include <sycl/runtime/queue.hpp>
