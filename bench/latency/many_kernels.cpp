// A program of KERNELS different kernels that runs the first few: many_kernels [COUNT].
#include <sycl/sycl.hpp>

#include "stopwatch.hpp"

#include <cstdlib>
#include <utility>

#ifndef KERNELS
#define KERNELS 1
#endif

namespace {

constexpr int size = 64;

template <int Index>
struct scale {
  float value;
};

/// No two of these have the same arguments or the same code.
template <int Index>
void launch(sycl::queue& queue, float* data) {
  const scale<Index> factor{2};
  queue.parallel_for(sycl::range<1>(size), [=](sycl::id<1> i) {
    data[i] = factor.value * static_cast<int>(i[0]) + Index;
  });
}

template <int... Indices>
bool run(int count, std::integer_sequence<int, Indices...>) {
  static constexpr void (*launchers[])(sycl::queue&, float*) = {launch<Indices>...};
  sycl::queue queue{sycl::property::queue::in_order{}};
  auto* data = sycl::malloc_device<float>(size, queue);
  bool is_right = true;
  double further_seconds = 0;
  for (int index = 0; index < count; ++index) {
    float last = 0;
    const double seconds = bench::seconds_for([&] {
      launchers[index](queue, data);
      queue.copy(data + size - 1, &last, 1).wait();
    });
    further_seconds += index > 0 ? seconds : 0;
    is_right = is_right && last == static_cast<float>(2 * (size - 1) + index);
  }
  sycl::free(data, queue);
  if (count > 1) {
    bench::report("further_kernel", further_seconds / (count - 1));
  }
  return is_right;
}

} // namespace

int main(int argc, char** argv) {
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1;
  if (count < 1 || count > KERNELS) {
    std::fprintf(stderr, "the count must be from 1 to %d\n", KERNELS);
    return EXIT_FAILURE;
  }
  if (!run(static_cast<int>(count), std::make_integer_sequence<int, KERNELS>{})) {
    std::fputs("a kernel's result is wrong\n", stderr);
    return EXIT_FAILURE;
  }
}
