// Today's kernel gives its reducer to a released function, which cannot share it with a group.
#include "count.hpp"

int main() {
  constexpr int each = 1000;
  sycl::queue queue;
  int* const bins = sycl::malloc_shared<int>(bin_count, queue);
  std::fill_n(bins, bin_count, 0);
  const auto sums = sycl::reduction(sycl::span<int, bin_count>(bins, bin_count), sycl::plus<>());
  queue.parallel_for(bin_count * each, sums, [](sycl::id<1> i, auto& own) { count(own, i); })
      .wait();
  const bool is_right = std::all_of(bins, bins + bin_count, [](int sum) { return sum == each; });
  sycl::free(bins, queue);
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
