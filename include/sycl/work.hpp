// Index spaces, groups, atomics and reductions: what a kernel's body uses.
#pragma once

#include <sycl/work/atomic.hpp>
#include <sycl/work/invoke.hpp>
#include <sycl/work/joint_algorithms.hpp>
#include <sycl/work/private_memory.hpp>
#include <sycl/work/reduction_kernel.hpp>
#include <sycl/work/stream.hpp>
