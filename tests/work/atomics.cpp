// Atomic references and fences, in global and local memory.
#include "device_array.hpp"

#include <algorithm>

namespace {

using sycl::memory_order;
using sycl::memory_scope;

template <typename T, memory_order Order = memory_order::relaxed>
auto atomically(T& object) {
  return sycl::atomic_ref<T, Order, memory_scope::device>(object);
}

template <typename T>
void check_updates() {
  constexpr int n = 1000;
  // Unsigned values have the top bit set and others are negative, so a wrong comparison shows.
  const auto low = static_cast<T>(-2000);
  const device_array<T> cells({0, 5000, 7, 7, 0, 0});
  test_queue().parallel_for(n, [=, cell = cells.get()](int i) {
    atomically(cell[0]) += 2;
    atomically<T, memory_order::acq_rel>(cell[1]).fetch_sub(3);
    atomically(cell[2]).fetch_min(low + static_cast<T>(i));
    atomically(cell[3]).fetch_max(low + static_cast<T>(i));
    T seen = atomically(cell[4]);
    while (!atomically(cell[4]).compare_exchange_weak(seen, seen + 1)) {
    }
    // Each value comes out once, but for the last.
    atomically(cell[0]) +=
        atomically<T, memory_order::seq_cst>(cell[5]).exchange(static_cast<T>(i));
  });
  const std::vector<T> result = cells.read();
  BOOST_TEST(result[0] + result[5] == static_cast<T>(2 * n) + static_cast<T>(n * (n - 1)) / 2);
  BOOST_TEST(result[1] == static_cast<T>(2000));
  BOOST_TEST(result[2] == std::min<T>(7, low));
  BOOST_TEST(result[3] == std::max<T>(7, low + n - 1));
  BOOST_TEST(result[4] == static_cast<T>(n));
}

} // namespace

BOOST_AUTO_TEST_SUITE(atomics)

BOOST_AUTO_TEST_CASE(no_update_is_lost) {
  check_updates<int>();
  check_updates<float>();
  if (test_queue().get_device().has(sycl::aspect::atomic64)) {
    check_updates<unsigned long>();
    check_updates<double>();
  }
}

BOOST_AUTO_TEST_CASE(operators_return_what_the_built_in_ones_would) {
  const kernel_checks checks;
  const device_array<int> numbers(8, 12);
  const device_array<int*> pointer(1, numbers.get());
  test_queue().single_task([check = checks.get(), data = numbers.get(), pointer = pointer.get()] {
    const auto x = atomically(*data);
    check(x++ == 12);
    check(--x == 12);
    check((x &= 6) == 4 && (x |= 3) == 7 && x.fetch_xor(5) == 7);
    int expected = 9;
    check(!x.compare_exchange_strong(expected, 1, memory_order::acq_rel) && expected == 2);
    check(x.compare_exchange_strong(expected, 1) && x.load(memory_order::acquire) == 1);

    const auto p = atomically(*pointer);
    check((p += 5) == data + 5);
    check(p-- == data + 5);
    check(p.fetch_sub(3) == data + 4 && p == data + 1);

    sycl::atomic<int> old{sycl::global_ptr<int>(data + 1)};
    check(sycl::atomic_fetch_add(old, 2) == 12 && old.fetch_max(20) == 14 && old.load() == 20);
  });
  checks.verify();
}

BOOST_AUTO_TEST_CASE(an_extremum_returns_the_old_value_whether_or_not_it_wins) {
  constexpr int n = 50;
  const device_array<float> cells(std::vector<float>(n, 20));
  const device_array<float> old(2 * n);
  test_queue().parallel_for(n, [cells = cells.get(), old = old.get()](int i) {
    old[i] = atomically(cells[i]).fetch_max(static_cast<float>(i));
    old[n + i] = atomically(cells[i]).fetch_min(30.0F);
  });
  const std::vector<float> before = old.read();
  const std::vector<float> after = cells.read();
  for (int i = 0; i < n; ++i) {
    BOOST_TEST(before[i] == 20);
    BOOST_TEST(before[n + i] == std::max(i, 20));
    BOOST_TEST(after[i] == std::clamp(i, 20, 30));
  }
}

BOOST_AUTO_TEST_CASE(a_group_counts_in_local_memory) {
  const device_array<float> totals(5);
  test_queue().submit([&](sycl::handler& cgh) {
    const sycl::local_accessor<float> bins(5, cgh);
    cgh.parallel_for(sycl::nd_range<1>(700, 70), [=, totals = totals.get()](sycl::nd_item<1> it) {
      const std::size_t i = it.get_local_id(0);
      if (i < 5) {
        bins[i] = 0;
      }
      sycl::group_barrier(it.get_group());
      sycl::atomic_ref<float, memory_order::relaxed, memory_scope::work_group,
                       sycl::access::address_space::local_space>(bins[i % 5]) +=
          static_cast<float>(i % 5);
      sycl::group_barrier(it.get_group(), memory_scope::device);
      if (i < 5) {
        atomically(totals[i]) += bins[i];
      }
    });
  });
  BOOST_TEST(totals.read() == (std::vector<float>{0, 140, 280, 420, 560}));
}

BOOST_AUTO_TEST_CASE(fences_publish_plain_writes_to_the_last_work_item) {
  constexpr int n = 5000;
  const device_array<int> data(n + 2);
  test_queue().parallel_for(n, [data = data.get()](int i) {
    data[i] = i;
    sycl::atomic_fence(memory_order::release, memory_scope::device);
    if (++atomically(data[n]) == n) {
      sycl::atomic_fence(memory_order::acquire, memory_scope::device);
      for (int j = 0; j < n; ++j) {
        data[n + 1] += data[j];
      }
    }
  });
  BOOST_TEST(data.read()[n + 1] == n * (n - 1) / 2);
}

BOOST_AUTO_TEST_SUITE_END()
