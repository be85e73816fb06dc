// What the release's function and today's kernel agree on.
#pragma once

#include <sycl/sycl.hpp>

inline constexpr std::size_t bin_count = 64;
using bins_reducer = sycl::reducer<int, sycl::plus<>, 1, true>;

SYCL_EXTERNAL void count(bins_reducer& bins, std::size_t index);
