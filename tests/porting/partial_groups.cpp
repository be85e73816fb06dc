// An nd_range that is not whole groups, as --dpcpp allows it.
#define KILN_PARTIAL_GROUPS
#include "work/device_array.hpp"

#include <sycl/ext/kiln.hpp>

BOOST_AUTO_TEST_CASE(the_last_group_along_each_axis_has_what_is_left) {
  for (const sycl::range group : {sycl::range(2, 32), sycl::range(4, 16), sycl::range(5, 35)}) {
    const kernel_checks checks;
    const sycl::range extent(5, 70);
    const device_array<int> visits(extent.size() + 1);
    test_queue().parallel_for(
        sycl::nd_range(extent, group),
        [=, check = checks.get(), out = visits.get()](sycl::nd_item<2> item) {
          ++out[item.get_global_linear_id()];
          sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_group);
          for (int d = 0; d < 2; ++d) {
            const std::size_t first = item.get_group(d) * group[d];
            check(first + item.get_local_id(d) == item.get_global_id(d));
            check(item.get_local_id(d) < group[d] && item.get_global_range(d) == extent[d]);
            check(item.get_group_range(d) == (extent[d] + group[d] - 1) / group[d]);
          }
        });
    checks.verify();
    std::vector<int> once(extent.size(), 1);
    once.push_back(0);
    BOOST_TEST(visits.read() == once);
  }
}

BOOST_AUTO_TEST_CASE(a_graph_replays_partial_groups) {
  const device_array<int> cells(11);
  const auto step = sycl::ext::kiln::record(test_queue(), [out = cells.get()] {
    for (const std::size_t size : {3, 4}) {
      test_queue().parallel_for(sycl::nd_range<1>(10, size), [=](sycl::nd_item<1> item) {
        out[item.get_global_id(0)] += static_cast<int>(item.get_group(0));
      });
    }
  });
  step.launch();
  BOOST_TEST(step.kernel_count() == 1U);
  BOOST_TEST(cells.read() == (std::vector{0, 0, 0, 1, 2, 2, 3, 3, 4, 5, 0}));
}

BOOST_AUTO_TEST_CASE(an_offset_moves_only_the_global_id) {
  const device_array<std::size_t> cells(8);
  test_queue().parallel_for(sycl::nd_range<1>(5, 4, 2), [out = cells.get()](sycl::nd_item<1> item) {
    out[item.get_global_id(0)] = 10 * item.get_group(0) + item.get_local_linear_id() + 1;
  });
  BOOST_TEST(cells.read() == (std::vector<std::size_t>{0, 0, 1, 2, 3, 4, 11, 0}));
}

BOOST_AUTO_TEST_CASE(a_kernel_that_cooperates_or_asks_for_its_groups_size_needs_whole_groups) {
  const device_array<int> cells(10);
  const auto needs_whole_groups = [&](const auto& kernel, int expected) {
    for (const std::size_t size : {0, 4}) {
      BOOST_TEST(throws_code(sycl::errc::nd_range, [&] {
        test_queue().parallel_for(sycl::nd_range<1>(10, size), kernel);
      }));
    }
    test_queue().parallel_for(sycl::nd_range<1>(10, 5), kernel);
    BOOST_TEST(cells.read() == std::vector(10, expected));
  };
  int* out = cells.get();
  needs_whole_groups(
      [=](sycl::nd_item<1> item) {
        out[item.get_global_id(0)] = sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
      },
      5);
  needs_whole_groups(
      [=](sycl::nd_item<1> item) {
        out[item.get_group(0) * item.get_local_range(0) + item.get_local_id(0)] = 7;
      },
      7);
}
