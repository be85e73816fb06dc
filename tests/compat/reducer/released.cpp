// A function that takes a long span's reducer. Release 0.1.0 compiled it to released.o, with -O1.
#include "count.hpp"

SYCL_EXTERNAL void count(bins_reducer& bins, std::size_t index) {
  bins[index % bin_count] += 1 + bins.identity();
}
