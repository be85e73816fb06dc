// Parts of a sub-group, whose algorithms run while the other work-items are in another branch.
#include "device_array.hpp"

namespace {

namespace parts = sycl::ext::oneapi::experimental;

/// `is_member` says which of the sub-group's lanes are in the caller's part.
template <typename Group, typename Members, typename Check>
void check_algorithms(Group part, sycl::sub_group whole, Members is_member, const Check& check) {
  const int own = static_cast<int>(whole.get_local_linear_id());
  int count = 0;
  int rank = 0;
  int sum = 0;
  int before = 0;
  int next = -1;
  int last = 0;
  for (int lane = 0; lane < static_cast<int>(whole.get_local_linear_range()); ++lane) {
    if (is_member(lane)) {
      ++count;
      sum += lane;
      rank += lane < own ? 1 : 0;
      before += lane < own ? lane : 0;
      next = next < 0 && lane > own ? lane : next;
      last = lane;
    }
  }
  check(static_cast<int>(part.get_local_linear_range()) == count);
  check(static_cast<int>(part.get_local_linear_id()) == rank);
  check(sycl::group_broadcast(part, 0.5 * own, count - 1) == 0.5 * last);
  check(sycl::reduce_over_group(part, own, sycl::plus<>()) == sum);
  check(sycl::exclusive_scan_over_group(part, own, sycl::plus<>()) == before);
  check(sycl::shift_group_left(part, own) == next || next < 0);
  check(sycl::all_of_group(part, is_member(own)));
  check(sycl::any_of_group(part, own == last));
  check(sycl::none_of_group(part, own > last));
}

template <typename Body>
void in_sub_groups(Body body) {
  for (const std::size_t local : {1, 37, 128}) {
    const kernel_checks checks;
    test_queue().parallel_for(
        sycl::nd_range<1>(2 * local, local),
        [=, check = checks.get()](sycl::nd_item<1> it) { body(it.get_sub_group(), check); });
    checks.verify();
  }
}

} // namespace

BOOST_AUTO_TEST_SUITE(partial_groups)

BOOST_AUTO_TEST_CASE(a_predicate_parts_a_sub_group_and_then_its_parts) {
  in_sub_groups([](sycl::sub_group whole, const auto& check) {
    const auto own = whole.get_local_linear_id();
    const auto side = parts::binary_partition(whole, own % 3 == 0);
    check(side.get_group_linear_id() == (own % 3 == 0 ? 1 : 0));
    if (own % 3 == 0) {
      check_algorithms(side, whole, [](int lane) { return lane % 3 == 0; }, check);
    } else if (const auto inner = parts::binary_partition(side, own > 2); own > 2) {
      check_algorithms(inner, whole, [](int lane) { return lane % 3 != 0 && lane > 2; }, check);
    }
  });
}

BOOST_AUTO_TEST_CASE(chunks_are_runs_of_neighbours) {
  in_sub_groups([](sycl::sub_group whole, const auto& check) {
    check(parts::chunked_partition<1>(whole).get_group_id() == whole.get_local_id());
    if (whole.get_local_linear_range() % 4 == 0) {
      const int number = static_cast<int>(whole.get_local_linear_id() / 4);
      const auto four = parts::chunked_partition<4>(whole);
      check(static_cast<int>(four.get_group_linear_id()) == number);
      if (number % 2 == 0) {
        check_algorithms(four, whole, [=](int lane) { return lane / 4 == number; }, check);
      }
    }
  });
}

BOOST_AUTO_TEST_CASE(those_that_happen_to_be_together_take_places_with_one_atomic) {
  constexpr int items = 300;
  const device_array<int> taken(items / 3 + 1, 0);
  test_queue().parallel_for(
      sycl::nd_range<1>(items, 100), [cells = taken.get()](sycl::nd_item<1> it) {
        if (it.get_global_id(0) % 3 == 0) {
          const auto together = parts::this_kernel::get_opportunistic_group();
          const sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> used(
              cells[items / 3]);
          const int count = static_cast<int>(together.get_local_linear_range());
          const int first = together.leader() ? used.fetch_add(count) : 0;
          ++cells[sycl::group_broadcast(together, first) + together.get_local_linear_id()];
        }
      });
  std::vector expected(items / 3, 1);
  expected.push_back(items / 3);
  BOOST_TEST(taken.read() == expected);
}

BOOST_AUTO_TEST_SUITE_END()
