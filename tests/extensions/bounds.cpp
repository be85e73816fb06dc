// KILN_CHECK=bounds reports an access outside its allocation, and lets every other through.
#include "device_fixture.hpp"

BOOST_FIXTURE_TEST_SUITE(the_bounds_check, device_fixture)

BOOST_AUTO_TEST_CASE(guards_usm_on_both_sides) {
  const auto write_at = [&](int index) {
    queue.single_task([index, middle = cells + 8] { middle[index] = 1; });
  };
  write_at(56);
  check_contains(failure(), "out-of-bounds write at index 64 of an allocation of size 64");
  write_at(-9);
  check_contains(failure(), "at index -1 of");
  write_at(-8);
  write_at(55);
  BOOST_TEST(cell(0) + cell(63) == 2);
  BOOST_TEST(failures.empty());
}

BOOST_AUTO_TEST_CASE(guards_accessors) {
  sycl::buffer<double> values(10);
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor data(values, group, sycl::read_write, sycl::no_init);
    group.parallel_for(10, [=, out = cells](sycl::id<1> i) { out[i] = data[i + 1] > 0 ? 1 : 0; });
  });
  check_contains(failure(),
                 "work-item (9): out-of-bounds read at index 10 of an allocation of size "
                 "10 (in elements of 8 bytes)");
}

BOOST_AUTO_TEST_CASE(guards_each_local_accessor_and_not_the_group_algorithms) {
  const auto launch = [&](std::size_t shift) {
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<int> first(8, group);
      const sycl::local_accessor<int> second(8, group);
      group.parallel_for(sycl::nd_range<1>(8, 8), [=, out = cells](sycl::nd_item<1> item) {
        const std::size_t me = item.get_local_id(0);
        first[me + shift] = 1;
        second[me] = 2;
        sycl::group_barrier(item.get_group());
        out[me] = sycl::reduce_over_group(item.get_group(), first[me] + second[me], sycl::plus<>());
      });
    });
  };
  launch(1);
  check_contains(failure(), "out-of-bounds write at index 8 of a local accessor of size 8");
  launch(0);
  BOOST_TEST(cell() == 24);
  BOOST_TEST(failures.empty());
}

BOOST_AUTO_TEST_SUITE_END()
