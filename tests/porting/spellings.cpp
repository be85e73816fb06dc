// Ways of writing standard SYCL that the specification allows without showing them.
#include "work/device_array.hpp"

static_assert(std::is_same_v<sycl::ext::oneapi::plus<>, sycl::plus<>>);

BOOST_AUTO_TEST_CASE(a_kernel_may_take_its_place_by_reference) {
  const device_array<int> cells(5);
  int* out = cells.get();
  test_queue().parallel_for(4, [=](auto& at) { out[at] = static_cast<int>(at[0]); });
  test_queue().parallel_for(sycl::nd_range<1>(4, 2),
                            [=](sycl::nd_item<1>& at) { out[at.get_global_id(0)] *= 2; });
  test_queue().parallel_for(4, sycl::reduction(out + 4, sycl::plus<>()),
                            [=](auto& at, auto& sum) { sum += out[at]; });
  BOOST_TEST(cells.read() == std::vector({0, 2, 4, 6, 12}));
}

BOOST_AUTO_TEST_CASE(a_reduction_takes_any_device_copyable_type) {
  using best = std::pair<int, int>;
  const device_array<best> peaks(2, best(-1, -1));
  test_queue().parallel_for(1000, sycl::reduction(peaks.get(), best(-1, -1), sycl::maximum<best>()),
                            sycl::reduction(peaks.get() + 1, sycl::maximum<best>()),
                            [](std::size_t i, auto& with_identity, auto& without) {
                              with_identity.combine(best(i % 700, i));
                              without.combine(best(i % 300, i));
                            });
  BOOST_TEST((peaks.read() == std::vector({best(699, 699), best(299, 899)})));
}

BOOST_AUTO_TEST_CASE(an_assignment_takes_a_braced_list) {
  sycl::int4 values{1, 2, 3, 4};
  values += {10, 20, 30, 40};
  values.lo() = {5, 6};
  values.hi() *= {2, 3};
  BOOST_TEST((values[0] == 5 && values[1] == 6 && values[2] == 66 && values[3] == 132));
  sycl::marray<int, 2> pair{8, 9};
  pair -= {1, 2};
  sycl::id<2> place{1, 2};
  place += {3, 4};
  BOOST_TEST((pair[1] == 7 && place == sycl::id(4, 6)));
}

// tests/runtime/interop.cpp launches kernel objects.
static_assert(requires(sycl::handler& group, sycl::kernel& object) {
  group.parallel_for(8, object);
  group.parallel_for({8, 2}, object);
});
