// device_global variables.
#include "work/device_array.hpp"

namespace experimental = sycl::ext::oneapi::experimental;
using experimental::device_global;

SYCL_EXTERNAL
device_global<int, decltype(experimental::properties(experimental::device_image_scope))> visits;
SYCL_EXTERNAL int count_visit() { return ++visits; }

namespace {

struct alignas(64) point {
  int x;
  int y;
};

device_global<const float[300]> weights{0.5, 1.5, 2.5};
device_global<point[4]> points;
device_global<int> tally{7};

float sum_of(const float* first, int count) { return std::accumulate(first, first + count, 0.F); }

} // namespace

BOOST_AUTO_TEST_CASE(a_global_keeps_its_value_from_kernel_to_kernel) {
  const kernel_checks checks;
  test_queue().single_task([] { visits = 40; });
  test_queue().single_task([check = checks.get()] {
    check(count_visit() == 41 && visits.get() == 41);
    check(sum_of(weights, 4) == 4.5F && weights[1] == 1.5F && points[3].y == 0);
    check(reinterpret_cast<std::uintptr_t>(&points[0]) % 64 == 0);
  });
  checks.verify();
  int seen = 0;
  test_queue().copy(visits, &seen).wait();
  BOOST_TEST(seen == 41);
  static_assert(decltype(visits)::has_property<experimental::device_image_scope_key>());
}

BOOST_AUTO_TEST_CASE(the_host_copies_parts_of_a_global) {
  const point given[] = {{1, 2}, {3, 4}};
  test_queue().copy(given, points, 2, 1);
  test_queue().parallel_for(3, [](sycl::id<1> i) { points[i].x += 10; });
  int x = 0;
  test_queue().memcpy(&x, points, sizeof x, 2 * sizeof(point), sycl::event()).wait();
  BOOST_TEST(x == 13);
  BOOST_TEST(throws_code(sycl::errc::invalid, [&] { test_queue().copy(given, points, 2, 3); }));
}

BOOST_AUTO_TEST_CASE(each_context_has_its_own_copy_of_a_global) {
  const sycl::device device = test_queue().get_device();
  sycl::queue other(sycl::context(device), device);
  const auto increment = [](sycl::queue& queue) {
    int value = 0;
    queue.memcpy(&value, tally, sizeof value, 0, queue.single_task([] { tally += 1; })).wait();
    return value;
  };
  BOOST_TEST(increment(test_queue()) == 8);
  BOOST_TEST(increment(test_queue()) == 9);
  BOOST_TEST(increment(other) == 8);
}
