// Kernels that are large enough to be compiled in pieces give the same results as small ones.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace {

constexpr unsigned group_size = 40;
constexpr unsigned items = 3 * group_size;

template <typename Step, unsigned... K>
void repeat(std::integer_sequence<unsigned, K...>, Step step) {
  (step(K), ...);
}

template <unsigned Count, typename Step>
void repeat(Step step) {
  repeat(std::make_integer_sequence<unsigned, Count>(), step);
}

template <typename Item>
void check_against_host(Item item) {
  std::array<unsigned, items> in{};
  std::ranges::generate(in, [i = 0U]() mutable { return ++i * 37 % 101; });
  std::array<unsigned, items> out{};
  sycl::queue()
      .parallel_for(
          items, [item, in = in.data(), out = out.data()](sycl::id<1> i) { out[i] = item(in, i); })
      .wait();
  for (unsigned i = 0; i < items; ++i) {
    BOOST_TEST(out[i] == item(in.data(), i));
  }
}

/// Rotates each group's values in some of the steps. Only the first `active` items take part.
void check_optional_barriers(bool returns_early, auto is_idle) {
  constexpr unsigned steps = 32;
  const unsigned active = returns_early ? group_size - 8 : group_size;
  const auto takes_part = [](unsigned group, unsigned k) { return (group + k) * k % 7 < 3; };
  std::array<unsigned, items> values{};
  std::iota(values.begin(), values.end(), 0);
  std::array<unsigned, items> expected = values;
  for (unsigned group = 0; group < items / group_size; ++group) {
    const std::span own = std::span(expected).subspan(group * group_size, active);
    repeat<steps>([&](unsigned k) {
      std::ranges::rotate(own, own.begin() + (takes_part(group, k) ? 1 : 0));
      for (unsigned i = 0; i < active; i += 2) {
        std::tie(own[i], own[i + 1]) = std::pair(own[i] * 3 + own[i + 1], own[i + 1] * 3 + own[i]);
      }
    });
  }
  sycl::queue()
      .submit([&](sycl::handler& commands) {
        const sycl::local_accessor<unsigned> tile(group_size, commands);
        commands.parallel_for(
            sycl::nd_range<1>(items, group_size), [=, data = values.data()](sycl::nd_item<1> item) {
              const unsigned i = item.get_local_id(0);
              if (is_idle(i, active)) {
                return;
              }
              unsigned value = data[item.get_global_id(0)];
              repeat<steps>([&](unsigned k) {
                if (takes_part(item.get_group(0), k)) {
                  tile[i] = value;
                  sycl::group_barrier(item.get_group());
                  value = tile[i + 1 == active ? 0 : i + 1];
                  sycl::group_barrier(item.get_group());
                }
                value = value * 3 + sycl::permute_group_by_xor(item.get_sub_group(), value, 1);
              });
              data[item.get_global_id(0)] = value;
            });
      })
      .wait();
  BOOST_TEST(values == expected, boost::test_tools::per_element());
}

} // namespace

BOOST_AUTO_TEST_CASE(a_long_walk_round_a_ring_wraps_at_every_step) {
  check_against_host([](const unsigned* in, unsigned index) {
    const unsigned length = in[0] + 40;
    unsigned sum = 0;
    repeat<80>([&](unsigned) {
      index = (index + 1) % length;
      sum = sum * 3 + in[index];
    });
    return sum;
  });
}

BOOST_AUTO_TEST_CASE(masks_and_values_pass_through_a_long_divergent_loop) {
  check_against_host([](const unsigned* in, unsigned index) {
    unsigned sum = index;
    for (unsigned round = 0; round < in[index] % 4; ++round) {
      repeat<150>([&](unsigned k) {
        for (unsigned j = (sum + k) % 8; j < 5; ++j) {
          sum = sum * 5 / (in[j] + 1) + in[index];
        }
      });
    }
    return sum;
  });
}

BOOST_AUTO_TEST_CASE(a_group_may_skip_any_of_many_barriers) {
  check_optional_barriers(false, [](unsigned, unsigned) { return false; });
}

BOOST_AUTO_TEST_CASE(a_group_may_skip_any_of_many_barriers_after_some_items_have_returned) {
  check_optional_barriers(true, [](unsigned i, unsigned active) { return i >= active; });
}
