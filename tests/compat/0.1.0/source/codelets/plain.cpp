// A codelet with a constant table and maths.
#include <sycl/sycl.hpp>

int slot(int x) {
  static constexpr int primes[] = {2, 3, 5, 7};
  return 10 * primes[x] + static_cast<int>(sycl::round(sycl::exp2(static_cast<float>(x))));
}
