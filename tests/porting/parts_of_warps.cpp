// Under --dpcpp a kernel may require sub-groups that are only a part of a GPU's warp.
#define KILN_WARP_SUB_GROUPS
#include "work/device_array.hpp"

#include <boost/mpl/list_c.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

using sizes = boost::mpl::list_c<unsigned, 4, 16>;

namespace {

boost::test_tools::assertion_result has_sub_groups(boost::unit_test::test_unit_id) {
  return test_queue().get_device().get_info<sycl::info::device::sub_group_sizes>().back() > 1;
}

} // namespace

BOOST_TEST_DECORATOR(*boost::unit_test::precondition(has_sub_groups))
BOOST_AUTO_TEST_CASE_TEMPLATE(neighbouring_sub_groups_go_their_own_ways, Size, sizes) {
  constexpr unsigned size = Size::value;
  const kernel_checks checks;
  test_queue().parallel_for(
      sycl::nd_range<1>(160, 80),
      [check = checks.get()](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(size)]] {
        const sycl::sub_group lanes = item.get_sub_group();
        const unsigned own = lanes.get_local_linear_id();
        const unsigned number = lanes.get_group_linear_id();
        const double place = static_cast<double>(item.get_local_id(0));
        check(lanes.get_local_linear_range() == size);
        for (unsigned turn = 0; turn <= number % 3; ++turn) {
          check(sycl::select_from_group(lanes, place, turn) == number * size + turn);
          check(sycl::reduce_over_group(lanes, number + turn, sycl::plus<>()) ==
                (number + turn) * size);
          const auto chosen = sycl::ext::oneapi::group_ballot(lanes, own == turn);
          check(chosen.count() == 1 && chosen[turn]);
        }
        const auto alike = experimental::binary_partition(lanes, own % 2 == 1);
        check(sycl::group_broadcast(alike, place) == number * size + own % 2);
        check(sycl::exclusive_scan_over_group(item.get_group(), 1, sycl::plus<>()) == place);
      });
  checks.verify();
}
