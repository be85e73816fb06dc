// Index spaces, groups, atomics and reductions: what a kernel's body uses.
#pragma once

#include <sycl/detail/config.hpp>
#include <sycl/work/invoke.hpp>
