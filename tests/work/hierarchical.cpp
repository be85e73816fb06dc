// Hierarchical kernels: group scope, work-item scope and private memory.
#include "device_array.hpp"

BOOST_AUTO_TEST_SUITE(hierarchical)

BOOST_AUTO_TEST_CASE(group_scope_runs_once_and_its_variables_are_shared) {
  const device_array<int> runs(6);
  const device_array<int> out(6 * 20);
  test_queue().submit([&](sycl::handler& cgh) {
    const sycl::local_accessor<int> tile(20, cgh);
    cgh.parallel_for_work_group(sycl::range{2, 3}, sycl::range{4, 5},
                                [=, runs = runs.get(), out = out.get()](sycl::group<2> g) {
                                  ++runs[g.get_group_linear_id()];
                                  int shared[20];
                                  sycl::private_memory<int, 2> own(g);
                                  g.parallel_for_work_item([&](sycl::h_item<2> it) {
                                    const auto i = static_cast<int>(it.get_local().get_linear_id());
                                    shared[i] = i;
                                    tile[i] = 100 * i;
                                    own(it) = 10'000 * i;
                                  });
                                  g.parallel_for_work_item([&](sycl::h_item<2> it) {
                                    const std::size_t i = it.get_local().get_linear_id();
                                    out[g.get_group_linear_id() * 20 + i] =
                                        shared[19 - i] + tile[(i + 1) % 20] + own(it);
                                  });
                                });
  });
  BOOST_TEST(runs.read() == std::vector(6, 1));
  const std::vector<int> values = out.read();
  for (int i = 0; i < 120; ++i) {
    BOOST_TEST(values[i] == 19 - i % 20 + 100 * ((i + 1) % 20) + 10'000 * (i % 20));
  }
}

BOOST_AUTO_TEST_CASE(a_logical_range_wraps_onto_the_physical_one) {
  const kernel_checks checks;
  test_queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(
        sycl::range{3}, sycl::range{4}, [check = checks.get()](sycl::group<1> g) {
          int visits[10] = {};
          g.parallel_for_work_item(10, [&](sycl::h_item<1> it) {
            ++visits[it.get_logical_local_id(0)];
            check(it.get_local_range(0) == 10 && it.get_physical_local_range(0) == 4);
            check(it.get_physical_local_id(0) == it.get_local_id(0) % 4);
            check(it.get_global_id(0) == g[0] * 4 + it.get_physical_local_id(0) &&
                  it.get_global_range(0) == 12);
          });
          for (const int count : visits) {
            check(count == 1);
          }
        });
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(group_scope_and_work_items_take_turns_with_a_variable) {
  constexpr int size = 96;
  const device_array<int> tickets(1);
  const device_array<int> out(5 * 2);
  test_queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(
        sycl::range{5}, sycl::range{size},
        [tickets = tickets.get(), out = out.get()](sycl::group<1> g) {
          const int ticket =
              sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                  *tickets)++;
          int total = 0;
          int last = -1;
          int cells[size];
          int* const view = cells;
          for (int round = 1; total < 1000; ++round) {
            g.parallel_for_work_item([&, view](sycl::h_item<1> it) {
              const auto i = static_cast<int>(it.get_local_id(0));
              view[i] = round + ticket;
              if (i == size - round) {
                last = i;
              }
            });
            for (const int cell : cells) {
              total += cell - ticket;
            }
          }
          out[2 * ticket] = total;
          out[2 * ticket + 1] += last;
        });
  });
  BOOST_TEST(tickets.read()[0] == 5);
  const std::vector<int> values = out.read();
  for (std::size_t group = 0; group < 5; ++group) {
    BOOST_TEST(values[2 * group] == size * 15);
    BOOST_TEST(values[2 * group + 1] == size - 5);
  }
}

BOOST_AUTO_TEST_CASE(variables_too_large_for_local_memory_and_group_functions_still_work) {
  const device_array<int> out(4);
  test_queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(
        sycl::range{2}, sycl::range{64}, [out = out.get()](sycl::group<1> g) {
          int large[64][1000];
          g.parallel_for_work_item([&](sycl::h_item<1> it) {
            large[it.get_local_id(0)][out[g[0]]] = static_cast<int>(it.get_global_id(0));
          });
          out[g[0]] = large[63][out[g[0]]];
        });
  });
  test_queue().submit([&](sycl::handler& cgh) {
    cgh.parallel_for_work_group(sycl::range{2}, sycl::range{64},
                                [out = out.get()](sycl::group<1> g) {
                                  if (g.leader()) {
                                    g.parallel_for_work_item([&](sycl::h_item<1> it) {
                                      if (it.get_local_id(0) == 63) {
                                        out[2 + g[0]] += 7;
                                      }
                                    });
                                  }
                                });
  });
  BOOST_TEST(out.read() == (std::vector{63, 127, 7, 7}));
}

BOOST_AUTO_TEST_SUITE_END()
