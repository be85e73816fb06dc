// Code from GPUs that shares local memory within a warp, with too few barriers.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <array>

namespace {

constexpr int warp = 32;
constexpr int group_size = 2 * warp;
using results = std::array<int, group_size>;

boost::test_tools::assertion_result is_vectorised(boost::unit_test::test_unit_id) {
  return std::getenv("KILN_VECTORIZE") == nullptr;
}

/// What `body(item, id, shared)` returns in each item of one group.
template <typename Body>
results in_one_group(Body body) {
  results found{};
  sycl::queue()
      .submit([&](sycl::handler& group) {
        const sycl::local_accessor<int> shared(2 * group_size, group);
        group.parallel_for(sycl::nd_range<1>(group_size, group_size),
                           [=, to = found.data()](sycl::nd_item<1> item) {
                             const int id = static_cast<int>(item.get_local_id(0));
                             to[id] = body(item, id, &shared[0]);
                           });
      })
      .wait();
  return found;
}

} // namespace

BOOST_AUTO_TEST_SUITE(lock_step, *boost::unit_test::precondition(is_vectorised))

BOOST_AUTO_TEST_CASE(the_last_warp_of_a_sum_needs_no_barrier) {
  const results sums = in_one_group([](sycl::nd_item<1> item, int id, volatile int* shared) {
    shared[id] = id;
    sycl::group_barrier(item.get_group());
    for (int step = warp; step > 0 && id < warp; step /= 2) {
      shared[id] = shared[id] + shared[id + step];
    }
    return shared[0];
  });
  BOOST_TEST(sums[0] == group_size * (group_size - 1) / 2);
}

BOOST_AUTO_TEST_CASE(a_warp_refills_a_window_until_its_last_lane_has_passed_a_limit) {
  constexpr int limit = 100;
  const results seen = in_one_group([](sycl::nd_item<1>, int id, volatile int* window) {
    window[id] = -1;
    for (int first = 0; window[id | (warp - 1)] < limit && first < 100 * limit; first += warp) {
      window[id] = first + id % warp;
    }
    return window[id];
  });
  for (int id = 0; id < group_size; ++id) {
    BOOST_TEST(seen[id] == limit / warp * warp + id % warp);
  }
}

BOOST_AUTO_TEST_CASE(a_group_that_is_one_sub_group_reads_before_it_writes_again) {
  constexpr int rounds = 5;
  constexpr int cells = 100;
  int errors = -1;
  sycl::queue()
      .submit([&](sycl::handler& group) {
        const sycl::local_accessor<int> shared(cells, group);
        group.parallel_for(sycl::nd_range<1>(2, 2), [=, total = &errors](sycl::nd_item<1> item) {
          const int id = static_cast<int>(item.get_local_id(0));
          int wrong = 0;
#pragma nounroll
          for (int round = 0; round < rounds; ++round) {
            for (int i = id; i < cells; i += 2) {
              shared[i] = round;
            }
            sycl::group_barrier(item.get_group());
            for (int i = 0; id == 1 && i < cells; ++i) {
              wrong += shared[i] != round ? 1 : 0;
            }
          }
          sycl::group_barrier(item.get_group());
          *total = sycl::reduce_over_group(item.get_sub_group(), wrong, sycl::plus<>());
        });
      })
      .wait();
  BOOST_TEST(errors == 0);
}

BOOST_AUTO_TEST_SUITE_END()
