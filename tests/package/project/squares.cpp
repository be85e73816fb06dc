// Tabulates a function whose text is compiled while the program runs.
#include <sycl/ext/kiln.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>

namespace kiln = sycl::ext::kiln;

SYCL_EXTERNAL int f(int x);

int main() {
  sycl::queue queue;
  int* values = sycl::malloc_device<int>(4, queue);
  const auto square = kiln::codelet::from_source("int f(int x) { return x * x; }");
  queue.parallel_for(4, kiln::link([=](sycl::id<1> i) { values[i] = f(int(i[0]) + 1); }, square))
      .wait();
  int result[4];
  queue.copy(values, result, 4).wait();
  sycl::free(values, queue);
  std::printf("%d %d %d %d\n", result[0], result[1], result[2], result[3]);
}
