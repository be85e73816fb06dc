// Arithmetic that would overflow only in work-items that do not evaluate it. The optimiser computes
// it in all of them, and their neighbours must still get the right result.
#include "device_array.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

namespace {

constexpr int rows = 8;
constexpr int columns = 64;

/// Compares `function(x, c)` with the host's, for `x` from `first` on, in a row and in groups.
template <typename Function>
void check_from(int first, int c, const Function& function) {
  std::vector<std::int64_t> expected(std::size_t{rows} * columns);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    expected[i] = function(static_cast<int>(i % columns) + first, c);
  }
  // From memory, so that they are not folded into the kernel.
  const device_array<int> numbers(std::vector<int>{first, c});
  const int* in = numbers.get();

  const device_array<std::int64_t> flat(columns);
  test_queue().parallel_for(columns,
                            [=, out = flat.get()](int i) { out[i] = function(i + in[0], in[1]); });
  BOOST_TEST(flat.read() == std::vector(expected.begin(), expected.begin() + columns),
             boost::test_tools::per_element());

  const device_array<std::int64_t> grouped(expected.size());
  test_queue().parallel_for(sycl::nd_range<2>({rows, columns}, {rows, 8}),
                            [=, out = grouped.get()](sycl::nd_item<2> it) {
                              out[it.get_global_linear_id()] =
                                  function(static_cast<int>(it.get_global_id(1)) + in[0], in[1]);
                            });
  BOOST_TEST(grouped.read() == expected, boost::test_tools::per_element());
}

} // namespace

BOOST_AUTO_TEST_SUITE(discarded_overflow)

BOOST_AUTO_TEST_CASE(a_sum_or_difference_that_is_widened) {
  check_from(-3, INT_MIN, [](int x, int c) { return x >= 0 ? std::int64_t{x + c} + 5 : 7; });
  check_from(-3, INT_MIN, [](int x, int c) { return x >= 0 ? std::int64_t{x + c} * 3 : 7; });
  check_from(-3, INT_MAX, [](int x, int c) { return x >= 0 ? std::int64_t{c - x} + 5 : 7; });
  check_from(-3, INT_MAX, [](int x, int c) { return x <= 0 ? std::int64_t{x + c} + 5 : 7; });
}

BOOST_AUTO_TEST_CASE(a_product_that_is_shifted_or_widened) {
  check_from(-3, INT_MIN, [](int x, int c) { return x >= 0 ? (x * 4 + c) >> 2 : 7; });
  check_from(INT_MIN / 4 - 3, INT_MIN / 4,
             [](int x, int c) { return x >= c ? std::int64_t{x * 4} + 5 : 7; });
}

BOOST_AUTO_TEST_CASE(a_sum_that_is_compared_or_bounded) {
  check_from(-3, INT_MIN, [](int x, int c) { return x >= 0 && x + c > INT_MIN + 2 ? x : 7; });
  check_from(-3, INT_MIN, [](int x, int c) { return x >= 0 ? std::max(x + c, INT_MIN + 2) : 7; });
  check_from(-3, INT_MAX, [](int x, int c) { return x >= 0 ? std::min(c - x, INT_MAX - 2) : 7; });
}

BOOST_AUTO_TEST_CASE(a_sum_that_is_moved_out_of_a_loop) {
  check_from(-3, INT_MIN, [](int x, int c) {
    std::int64_t sum = 0;
    for (int k = 0; k < c + INT_MAX + 40; ++k) {
      if (x >= k) {
        sum += (std::int64_t{x + c} + k) % 1'000;
      }
    }
    return sum;
  });
}

BOOST_AUTO_TEST_SUITE_END()
