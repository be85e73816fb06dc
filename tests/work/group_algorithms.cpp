// The group functions and algorithms, over groups and sub-groups of awkward sizes.
#include "device_array.hpp"

#include <numeric>

namespace {

/// Runs `body(group, check)` in two groups of each size, and then in their sub-groups.
template <typename Body>
void in_every_group(Body body) {
  for (const sycl::range<2> local : {sycl::range{1, 1}, sycl::range{5, 7}, sycl::range{2, 64}}) {
    BOOST_TEST_CONTEXT("groups of " << local.size()) {
      const kernel_checks checks;
      const sycl::nd_range<2> space(local * sycl::range{2, 1}, local);
      test_queue().parallel_for(space, [=, check = checks.get()](sycl::nd_item<2> it) {
        body(it.get_group(), check);
        body(it.get_sub_group(), check);
      });
      checks.verify();
    }
  }
}

template <typename Group>
int index_in(Group g) {
  return static_cast<int>(g.get_local_linear_id());
}

template <typename Group>
int size_of(Group g) {
  return static_cast<int>(g.get_local_linear_range());
}

/// Has padding, no default constructor, and a size that is no multiple of a word.
struct odd_type {
  explicit odd_type(int seed)
      : a(static_cast<char>(seed)), b(static_cast<short>(seed * 3)),
        c(static_cast<char>(seed + 1)) {}
  bool operator==(const odd_type&) const = default;

  char a;
  short b;
  char c;
};

} // namespace

BOOST_AUTO_TEST_SUITE(group_algorithms)

BOOST_AUTO_TEST_CASE(a_value_read_before_a_barrier_survives_writes_after_it) {
  const device_array<int> out(64);
  test_queue().submit([&](sycl::handler& cgh) {
    const sycl::local_accessor<int> ring(65, cgh);
    cgh.parallel_for(sycl::nd_range<1>(64, 64), [=, out = out.get()](sycl::nd_item<1> it) {
      const std::size_t i = it.get_local_id(0);
      ring[i] = 1;
      sycl::group_barrier(it.get_group());
      const int old = ring[i];
      sycl::group_barrier(it.get_group());
      ring[i + 1] = old + 1;
      sycl::group_barrier(it.get_group());
      out[i] = ring[i + 1];
    });
  });
  BOOST_TEST(out.read() == std::vector(64, 2));
}

BOOST_AUTO_TEST_CASE(a_broadcast_carries_any_trivially_copyable_type) {
  in_every_group([](auto g, auto check) {
    const int last = size_of(g) - 1;
    check(sycl::group_broadcast(g, index_in(g) + 5) == 5);
    check(sycl::group_broadcast(g, odd_type(index_in(g)), last / 2) == odd_type(last / 2));
    const typename decltype(g)::id_type corner = g.get_local_range() - 1;
    check(sycl::group_broadcast(g, (1L << 40) + index_in(g), corner) == (1L << 40) + last);
  });
}

BOOST_AUTO_TEST_CASE(votes_count_every_work_item) {
  in_every_group([](auto g, auto check) {
    const int last = size_of(g) - 1;
    check(sycl::any_of_group(g, index_in(g) == last));
    check(!sycl::all_of_group(g, index_in(g) != last));
    check(sycl::none_of_group(g, index_in(g), [=](int i) { return i > last; }));
  });
}

BOOST_AUTO_TEST_CASE(a_reduction_gives_every_work_item_the_total) {
  in_every_group([](auto g, auto check) {
    const int i = index_in(g);
    const int n = size_of(g);
    check(sycl::reduce_over_group(g, i + 1, sycl::plus<>()) == n * (n + 1) / 2);
    check(sycl::reduce_over_group(g, static_cast<float>(i) - 200, sycl::maximum<float>()) ==
          static_cast<float>(n) - 201);
    check(sycl::reduce_over_group(g, static_cast<unsigned char>(200), 7L, sycl::plus<>()) ==
          7 + 200 * n);
    const sycl::int2 pair = sycl::reduce_over_group(g, sycl::int2(1, i), sycl::plus<>());
    const sycl::int2 least = sycl::reduce_over_group(g, sycl::int2(i, -i), sycl::minimum<>());
    check(least.x() == 0 && least.y() == 1 - n);
    check(pair.x() == n && pair.y() == n * (n - 1) / 2);
  });
}

BOOST_AUTO_TEST_CASE(scans_follow_the_linear_id) {
  in_every_group([](auto g, auto check) {
    const int i = index_in(g);
    check(sycl::inclusive_scan_over_group(g, i, sycl::plus<>()) == i * (i + 1) / 2);
    check(sycl::exclusive_scan_over_group(g, i, 10L, sycl::plus<>()) == 10 + i * (i - 1) / 2);
    check(sycl::exclusive_scan_over_group(g, static_cast<short>(-i), sycl::minimum<>()) ==
          (i == 0 ? 32767 : 1 - i));
    check(sycl::inclusive_scan_over_group(g, 0.5F, sycl::plus<>(), 2.0F) == 2.5F + 0.5F * i);
    check(sycl::exclusive_scan_over_group(g, sycl::int2(1, 2), sycl::plus<>()).y() == 2 * i);
    const auto keep_left = [](int left, int) { return left; };
    check(sycl::inclusive_scan_over_group(g, i + 3, keep_left) == 3);
  });
}

BOOST_AUTO_TEST_CASE(sub_groups_shift_permute_and_select) {
  const kernel_checks checks;
  test_queue().parallel_for(
      sycl::nd_range<1>(150, 75), [check = checks.get()](sycl::nd_item<1> it) {
        const sycl::sub_group g = it.get_sub_group();
        const int i = index_in(g);
        const int n = size_of(g);
        const int left = sycl::shift_group_left(g, i, 2);
        const long right = sycl::shift_group_right(g, static_cast<long>(i) << 33);
        const odd_type partner = sycl::permute_group_by_xor(g, odd_type(i), 5);
        check(i + 2 >= n || left == i + 2);
        check(i == 0 || right == static_cast<long>(i - 1) << 33);
        check((i ^ 5) >= n || partner == odd_type(i ^ 5));
        check(sycl::select_from_group(g, i, n - 1 - i) == n - 1 - i);
      });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(joint_searches_and_reductions_cover_ranges_of_any_length) {
  std::vector<int> values(300);
  std::iota(values.begin(), values.end(), 1);
  const device_array<int> array(values);
  for (const int n : {0, 1, 20, 128, 300}) {
    in_every_group([n, data = array.get()](auto g, auto check) {
      check(sycl::joint_any_of(g, data, data + n, [=](int x) { return x == n; }) == (n > 0));
      check(sycl::joint_all_of(g, data, data + n, [=](int x) { return x <= n; }));
      check(sycl::joint_reduce(g, data, data + n, sycl::plus<>()) == n * (n + 1) / 2);
      check(sycl::joint_reduce(g, data, data + n, 0.5F, sycl::maximum<>()) ==
            (n > 0 ? static_cast<float>(n) : 0.5F));
    });
  }
}

BOOST_AUTO_TEST_CASE(joint_scans_work_in_place_and_across_types) {
  for (const int n : {0, 1, 45, 301}) {
    std::vector<int> values(302);
    std::iota(values.begin(), values.end(), 1);
    const device_array<int> in_place(values);
    const device_array<long> wide(302, -1);
    const kernel_checks checks;
    test_queue().parallel_for(
        sycl::nd_range<1>(45, 45),
        [n, data = in_place.get(), wide = wide.get(), check = checks.get()](sycl::nd_item<1> it) {
          if (it.get_sub_group().get_group_linear_id() == 0) {
            check(sycl::joint_exclusive_scan(it.get_sub_group(), data, data + n, wide, 1L << 35,
                                             sycl::plus<>()) == wide + n);
          }
          check(sycl::joint_inclusive_scan(it.get_group(), data, data + n, data, sycl::plus<>()) ==
                data + n);
        });
    checks.verify();
    std::vector<long> expected_wide(302, -1);
    std::exclusive_scan(values.begin(), values.begin() + n, expected_wide.begin(), 1L << 35);
    std::partial_sum(values.begin(), values.begin() + n, values.begin());
    BOOST_TEST(wide.read() == expected_wide);
    BOOST_TEST(in_place.read() == values);
  }
}

BOOST_AUTO_TEST_SUITE_END()
