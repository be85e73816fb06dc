// Ranges, ids, and what items, groups and sub-groups report about a work-item's place.
#include "device_array.hpp"

#include <numeric>

using sycl::id;
using sycl::range;

static_assert(id{1, 2} + range{3, 4} == id{4, 6});
static_assert(2 * range{3, 4, 5} - 1 == range{5, 7, 9});
static_assert((id{7, 2} % 4 << id{1, 2}) == id{6, 8});
static_assert((id{1, 5} < id{2, 2}) == id{1, 0});
static_assert(id{3} == 3 && 4U != id{3} && id{3} * 0.5 == 1.5);
static_assert(range{2, 3, 4}.size() == 24 && range<2>().size() == 0);
static_assert(sycl::nd_range<2>({8, 6}, {4, 2}).get_group_range() == range{2, 3});
static_assert(!std::is_convertible_v<id<2>, std::size_t> &&
              std::is_convertible_v<sycl::item<1>, int>);
static_assert(!std::is_default_constructible_v<sycl::nd_item<1>> &&
              !std::is_aggregate_v<sycl::sub_group>);

namespace {

std::vector<int> counting(std::size_t size) {
  std::vector<int> values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

} // namespace

BOOST_AUTO_TEST_SUITE(index_spaces)

BOOST_AUTO_TEST_CASE(ids_update_in_place) {
  id<2> point{4, 9};
  BOOST_TEST((point++ == id{4, 9}));
  BOOST_TEST((--point == id{4, 9}));
  BOOST_TEST(((point /= id{2, 3}) == id{2, 3}));
  BOOST_TEST(((point |= 4) == id{6, 7}));
}

BOOST_AUTO_TEST_CASE(a_range_kernel_runs_once_at_each_point_with_the_last_dimension_fastest) {
  for (const range<3> extent :
       {range{1, 1, 1}, range{3, 5, 7}, range{2, 300, 1}, range{1, 2, 257}}) {
    const device_array<int> out(extent.size());
    test_queue().parallel_for(extent, [out = out.get()](sycl::item<3> it) {
      out[(it[0] * it.get_range(1) + it[1]) * it.get_range(2) + it[2]] +=
          static_cast<int>(it.get_linear_id());
    });
    BOOST_TEST(out.read() == counting(extent.size()));
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_takes_anything_that_an_item_converts_to) {
  struct place {
    place(sycl::item<1> it) : index(static_cast<int>(it)) {}
    int index;
  };
  const device_array<int> array(33);
  int* const out = array.get();
  test_queue().parallel_for(33, [=](int i) { out[i] = 4 * i; });
  test_queue().parallel_for(33, [=](place p) { out[p.index] -= p.index; });
  test_queue().parallel_for(33,
                            [=](sycl::item<1, false> it) { out[it] -= static_cast<int>(it[0]); });
  test_queue().parallel_for(33, [=](auto it) {
    static_assert(std::is_same_v<decltype(it), sycl::item<1>>);
    out[it] -= static_cast<int>(it.get_id(0));
  });
  BOOST_TEST(array.read() == counting(33));
}

BOOST_AUTO_TEST_CASE(an_offset_moves_ids_but_not_linear_ids) {
  const kernel_checks checks;
  test_queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for(range{3, 9}, id{10, 20}, [check = checks.get()](sycl::item<2> it) {
      check(it.get_offset() == id{10, 20});
      check(it.get_linear_id() == (it[0] - 10) * 9 + it[1] - 20 && it.get_linear_id() < 27);
    });
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(nd_items_groups_and_sub_groups_agree_on_a_place) {
  for (const sycl::nd_range<3>& space : {sycl::nd_range<3>({4, 9, 10}, {2, 3, 5}, {1, 2, 3}),
                                         sycl::nd_range<3>({2, 4, 64}, {1, 2, 32})}) {
    const kernel_checks checks;
    const device_array<int> out(space.get_global_range().size());
    test_queue().parallel_for(space, [=, check = checks.get(),
                                      out = out.get()](sycl::nd_item<3> it) {
      const sycl::group<3> g = it.get_group();
      const range<3> local = space.get_local_range();
      out[it.get_global_linear_id()] += static_cast<int>(it.get_global_linear_id());
      check(it.get_nd_range() == space && g.get_group_range() == space.get_group_range());
      check(it.get_global_id() ==
            g.get_group_id() * local + it.get_local_id() + space.get_offset());
      for (int d = 0; d < 3; ++d) {
        check(it.get_group(d) == g[d] && it.get_local_id(d) == g.get_local_id()[d]);
        check(it.get_global_id(d) == it.get_global_id()[d] && it.get_local_range(d) == local[d]);
      }
      const std::size_t linear =
          (g.get_local_id(0) * local[1] + g.get_local_id(1)) * local[2] + g.get_local_id(2);
      check(it.get_local_linear_id() == linear && g.leader() == (linear == 0));
      check(it.get_group_linear_id() == g.get_group_linear_id());

      const sycl::sub_group sub = it.get_sub_group();
      const std::size_t width = sub.get_max_local_range()[0];
      const std::size_t before = sub.get_group_linear_id() * width;
      check(before + sub.get_local_linear_id() == linear);
      check(sub.get_local_linear_range() == sycl::min(width, local.size() - before));
      check(sub.get_group_linear_range() == (local.size() + width - 1) / width);
    });
    checks.verify();
    BOOST_TEST(out.read() == counting(space.get_global_range().size()));
  }
}

BOOST_AUTO_TEST_CASE(a_group_copies_to_and_from_local_memory_with_strides) {
  const device_array<int> in(counting(150));
  const device_array<int> out(100, -1);
  test_queue().submit([&](sycl::handler& cgh) {
    const sycl::local_accessor<int> tile(50, cgh);
    cgh.parallel_for(sycl::nd_range<2>({3, 4}, {3, 4}), [=, in = in.get(),
                                                         out = out.get()](sycl::nd_item<2> it) {
      const auto local = tile.get_multi_ptr<sycl::access::decorated::yes>();
      it.wait_for(
          it.async_work_group_copy(local, sycl::decorated_global_ptr<const int>(in), 50, 3));
      it.get_group()
          .async_work_group_copy(sycl::decorated_global_ptr<int>(out), local, 50, 2)
          .wait();
    });
  });
  std::vector<int> expected(100, -1);
  for (int i = 0; i < 50; ++i) {
    expected[2 * i] = 3 * i;
  }
  BOOST_TEST(out.read() == expected);
}

BOOST_AUTO_TEST_SUITE_END()
