// sycl::reduction in each of its forms.
#include "device_array.hpp"

#include <cmath>

static_assert(sycl::known_identity_v<sycl::bit_and<>, unsigned char> == 255);
static_assert(sycl::known_identity_v<sycl::maximum<float>, float> == -INFINITY);
static_assert(sycl::known_identity_v<sycl::minimum<>, const short> == 32767);
static_assert(sycl::known_identity_v<std::multiplies<>, double> == 1);
static_assert(sycl::has_known_identity_v<sycl::plus<>, sycl::half>);
static_assert(!sycl::has_known_identity_v<sycl::logical_or<>, int>);

namespace {

const sycl::property_list from_identity{sycl::property::reduction::initialize_to_identity{}};

long sum_below(std::size_t n) { return static_cast<long>(n * (n - 1) / 2); }

struct located {
  float value;
  int index;
};

const auto lowest = [](const located& a, const located& b) {
  return a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b;
};

} // namespace

BOOST_AUTO_TEST_SUITE(reductions)

BOOST_AUTO_TEST_CASE(a_sum_includes_the_old_value_unless_it_starts_from_the_identity) {
  for (const std::size_t n : {0, 1, 7, 256, 1001, 70'001, 3'000'017}) {
    const device_array<long> sums(2, 100);
    for (int i = 0; i < 2; ++i) {
      const auto sum = sycl::reduction(sums.get() + i, sycl::plus<>(),
                                       i == 0 ? sycl::property_list{} : from_identity);
      test_queue().parallel_for(
          sycl::range{n}, sum, [](sycl::id<1> at, auto& total) { total += static_cast<long>(at); });
    }
    BOOST_TEST(sums.read() == (std::vector{100 + sum_below(n), sum_below(n)}), "over " << n);
  }
}

BOOST_AUTO_TEST_CASE(every_point_of_a_three_dimensional_range_counts_once) {
  for (const sycl::range<3> extent : {sycl::range{3, 5, 7}, sycl::range{301, 407, 11},
                                      sycl::range{2, 3, 200'003}, sycl::range{900, 1, 1}}) {
    const device_array<long> sum(1);
    test_queue().parallel_for(
        extent, sycl::reduction(sum.get(), sycl::plus<long>()), [=](sycl::item<3> it, auto& total) {
          const bool inside = it[1] < extent[1] && it[2] < extent[2] && it.get_range() == extent;
          total += inside ? static_cast<long>(it.get_linear_id()) : -1;
        });
    BOOST_TEST(sum.read()[0] == sum_below(extent.size()));
  }
}

BOOST_AUTO_TEST_CASE(several_reductions_share_an_nd_range_kernel_that_has_barriers) {
  // From no group to more groups than the tree's buckets hold at their usual size.
  const std::pair<std::size_t, std::size_t> shapes[] = {
      {0, 8}, {1, 1}, {3, 100}, {257, 64}, {70'000, 2}};
  for (const auto& [groups, size] : shapes) {
    const device_array<int> count(1, -5);
    const device_array<float> largest(1, -1);
    const device_array<unsigned char> bits(1, 0x40);
    test_queue().parallel_for(sycl::nd_range<2>({groups, size}, {1, size}),
                              sycl::reduction(count.get(), sycl::plus<>(), from_identity),
                              sycl::reduction(largest.get(), sycl::maximum<>()),
                              sycl::reduction(bits.get(), sycl::bit_or<>()),
                              [](sycl::nd_item<2> it, auto& items, auto& most, auto& mask) {
                                ++items;
                                most.combine(static_cast<float>(sycl::reduce_over_group(
                                    it.get_group(), it.get_global_linear_id(), sycl::maximum<>())));
                                mask |= 1;
                              });
    const auto n = static_cast<int>(groups * size);
    BOOST_TEST(count.read()[0] == n);
    BOOST_TEST(largest.read()[0] == static_cast<float>(n - 1));
    BOOST_TEST(bits.read()[0] == (n == 0 ? 0x40 : 0x41));
  }
}

BOOST_AUTO_TEST_CASE(a_reduction_needs_no_identity_even_if_few_work_items_take_part) {
  const auto offer = [](std::size_t i, auto& best) {
    if (i % 1000 == 999) {
      best.combine({static_cast<float>(i % 7), static_cast<int>(i)});
    }
  };
  const device_array<located> best(3, {3.5F, -1});
  for (const int i : {0, 1}) {
    test_queue().parallel_for(sycl::range<1>(i == 0 ? 900 : 50'000),
                              sycl::reduction(best.get() + i, lowest),
                              [=](sycl::id<1> at, auto& reducer) { offer(at, reducer); });
  }
  test_queue().parallel_for(
      sycl::nd_range<1>(50'000, 100), sycl::reduction(best.get() + 2, lowest),
      [=](sycl::nd_item<1> it, auto& reducer) { offer(it.get_global_id(0), reducer); });
  const std::vector<located> found = best.read();
  BOOST_TEST(found[0].index == -1);
  BOOST_TEST(found[1].index == 5999);
  BOOST_TEST(found[2].index == 5999);
  BOOST_TEST(throws_code(sycl::errc::invalid,
                         [&] { sycl::reduction(best.get(), lowest, from_identity); }));
}

BOOST_AUTO_TEST_CASE(a_span_is_one_reduction_for_each_element) {
  const device_array<int> bins(40, 1);
  const sycl::span<int, 40> variables(bins.get(), 40);
  test_queue().parallel_for(
      sycl::range<1>(80'000), sycl::reduction(variables, sycl::plus<>()),
      [](sycl::id<1> i, auto& counts) { counts[i % 40] += static_cast<int>(i % 40); });
  test_queue().parallel_for(sycl::nd_range<1>(400, 50),
                            sycl::reduction(variables, 0, [](int a, int b) { return a + b; }),
                            [](sycl::nd_item<1> it, auto& counts) {
                              counts[it.get_global_id(0) / 10].combine(counts.identity() + 1);
                            });
  const std::vector<int> counts = bins.read();
  for (int bin = 0; bin < 40; ++bin) {
    BOOST_TEST(counts[bin] == 11 + 2000 * bin);
  }
}

BOOST_AUTO_TEST_CASE(long_spans_beside_a_scalar_add_to_their_variables_or_replace_them) {
  static constexpr int bins = 70;
  const sycl::property::reduction::initialize_to_identity afresh;
  // The most points make more groups than one bucket holds, on a large device.
  for (const int rounds : {0, 1, 30'000}) {
    const device_array<double> sums(bins, 5);
    const device_array<int> largest(bins, 1 << 30);
    const device_array<int> count(1, 0);
    const device_array<int> counts(bins, 9);
    test_queue().parallel_for(
        sycl::range<1>(rounds * bins),
        sycl::reduction(sycl::span<int, bins>(counts.get(), bins), sycl::plus<>(), afresh),
        sycl::reduction(sycl::span<double, bins>(sums.get(), bins), sycl::plus<>()),
        sycl::reduction(count.get(), sycl::plus<>()),
        sycl::reduction(sycl::span<int, bins>(largest.get(), bins), -1, sycl::maximum<>(), afresh),
        [](sycl::id<1> i, auto& each, auto& sum, auto& visits, auto& most) {
          each[i % bins] += 2 + most.identity();
          sum[i % bins] += 0.5;
          ++visits;
          most[i % bins].combine(static_cast<int>(i));
        });
    const std::vector<int> found = largest.read();
    BOOST_TEST(count.read()[0] == rounds * bins);
    BOOST_TEST(counts.read() == std::vector(bins, rounds));
    BOOST_TEST(sums.read() == std::vector(bins, 5 + 0.5 * rounds));
    for (int bin = 0; bin < bins; ++bin) {
      BOOST_TEST(found[bin] == std::max((rounds - 1) * bins + bin, -1));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_may_spell_out_the_type_of_a_long_spans_reducer) {
  const device_array<int> bins(40, 0);
  test_queue().parallel_for(sycl::range<1>(400),
                            sycl::reduction(sycl::span<int, 40>(bins.get(), 40), sycl::plus<>()),
                            [](sycl::id<1> i, auto& generic) {
                              sycl::reducer<int, sycl::plus<>, 1>& counts = generic;
                              counts[i % 40] += 1 + counts.identity();
                            });
  BOOST_TEST(bins.read() == std::vector(40, 10));
}

BOOST_AUTO_TEST_CASE(a_buffer_of_one_element_is_a_reduction_variable) {
  int product = 3;
  {
    sycl::buffer<int> variable(&product, 1);
    test_queue().submit([&](sycl::handler& cgh) {
      cgh.parallel_for(sycl::range{100, 10}, sycl::reduction(variable, cgh, sycl::multiplies<>()),
                       [](sycl::id<2> at, auto& total) { total *= at[0] == 42 ? 2 : 1; });
    });
  }
  BOOST_TEST(product == 3 * 1024);

  sycl::buffer<int> two(2);
  BOOST_TEST(throws_code(sycl::errc::invalid, [&] {
    test_queue().submit([&](sycl::handler& cgh) { sycl::reduction(two, cgh, sycl::plus<>()); });
  }));
}

BOOST_AUTO_TEST_CASE(the_host_and_other_commands_take_turns_at_shared_totals) {
  sycl::queue& queue = test_queue();
  for (int use = 0; use < 4; ++use) {
    long* const totals = sycl::malloc_shared<long>(3, queue);
    const auto reduce = [&](const auto& term) {
      return queue.parallel_for(
          sycl::range<1>(100'000), sycl::reduction(totals, sycl::plus<>()),
          sycl::reduction(totals + 1, sycl::maximum<>(), from_identity),
          [=](sycl::id<1> i, auto& sum, auto& most) { sum += term(), most.combine(i[0]); });
    };
    const auto one = [] { return 1; };
    for (long round = 0; round < 6; ++round) {
      totals[0] = round;
      totals[2] = 1;
      reduce(one);
      long copied = 100'000 + round;
      if (round < 3 || use == 0) {
        reduce(one);
      } else if (use == 1) {
        queue.single_task([=] { totals[0] += 100'000; });
      } else if (use == 2) {
        reduce([=] { return totals[2]; });
      } else {
        queue.copy(totals, &copied, 1);
        reduce(one);
      }
      queue.wait();
      BOOST_TEST((std::vector{copied, totals[0], totals[1]}) ==
                 (std::vector{100'000 + round, 200'000 + round, 99'999L}));
    }
    sycl::free(totals, queue);
  }
}

BOOST_AUTO_TEST_CASE(a_floating_point_sum_is_the_same_in_every_run) {
  const device_array<float> sums(20);
  for (int run = 0; run < 20; ++run) {
    test_queue().parallel_for(
        sycl::range<1>(1'000'000), sycl::reduction(sums.get() + run, sycl::plus<>()),
        [](sycl::id<1> i, auto& total) { total += 1.0F / static_cast<float>(i + 1); });
  }
  const std::vector<float> results = sums.read();
  BOOST_TEST(std::abs(results[0] - 14.392727F) < 1e-3F);
  BOOST_TEST(results == std::vector(20, results[0]));
}

BOOST_AUTO_TEST_SUITE_END()
