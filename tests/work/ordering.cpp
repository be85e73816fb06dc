// What barriers, collectives and atomic operations publish, whatever else the compiler is told.
#include "device_array.hpp"

#include <thread>

SYCL_EXTERNAL int relayed(sycl::nd_item<1> item, int* __restrict__ cell);

namespace {

using sycl::memory_order;
using sycl::memory_scope;

constexpr int rounds = 4;
constexpr int group_size = 32;

/// The leader writes 1, 2, 3 and 4 in turn, and everybody collects them as digits.
template <typename Group, typename Wait>
int relay(Group group, int* __restrict__ cell, Wait wait) {
  int digits = 0;
  for (int round = 1; round <= rounds; ++round) {
    if (group.leader()) {
      *cell = round;
    }
    wait(group);
    digits = digits * 10 + *cell;
    wait(group);
  }
  return digits;
}

constexpr auto barrier = [](auto group) { sycl::group_barrier(group); };

/// `collect` gets a cell of local memory and one of global memory for each work-item.
template <typename Collect>
void check_relay(Collect collect) {
  const device_array<int> digits(2 * group_size);
  const device_array<int> cells(group_size);
  test_queue().submit([&](sycl::handler& commands) {
    const sycl::local_accessor<int> tile(group_size, commands);
    commands.parallel_for(sycl::nd_range<1>(group_size, group_size),
                          [=, out = digits.get(), cell = cells.get()](sycl::nd_item<1> item) {
                            out[2 * item.get_local_id(0)] = collect(item, &tile[0]);
                            out[2 * item.get_local_id(0) + 1] = collect(item, cell);
                          });
  });
  BOOST_TEST(digits.read() == std::vector<int>(2 * group_size, 1234));
}

using flag_ref = sycl::atomic_ref<int, memory_order::relaxed, memory_scope::system>;

/// The host hands the running kernel one value after another. `is_handed` reads the flag, which
/// holds the number of the round once the value is there, and only acquires if it does.
template <typename IsHanded>
void check_handover(IsHanded is_handed) {
  sycl::queue& queue = test_queue();
  int* flags = sycl::malloc_host<int>(2, queue);
  int* data = sycl::malloc_host<int>(1, queue);
  const device_array<int> seen(rounds);
  flags[0] = flags[1] = *data = 0;
  std::thread producer([=] {
    for (int round = 1; round <= rounds; ++round) {
      *data = 100 + round;
      flag_ref(flags[0]).store(round, memory_order::release);
      while (flag_ref(flags[1]).load(memory_order::acquire) != round) {
        std::this_thread::yield();
      }
    }
  });
  queue.single_task([=, out = seen.get(), count = int{rounds}] {
    for (int round = 1; round <= count; ++round) {
      while (!is_handed(flag_ref(flags[0]), round)) {
      }
      out[round - 1] = *data;
      flag_ref(flags[1]).store(round, memory_order::release);
    }
  });
  BOOST_TEST(seen.read() == (std::vector{101, 102, 103, 104}));
  producer.join();
  sycl::free(flags, queue);
  sycl::free(data, queue);
}

} // namespace

SYCL_EXTERNAL int relayed(sycl::nd_item<1> item, int* __restrict__ cell) {
  return relay(item.get_group(), cell, barrier);
}

BOOST_AUTO_TEST_SUITE(ordering)

BOOST_AUTO_TEST_CASE(a_barrier_publishes_through_restrict) {
  check_relay([](auto item, int* cells) { return relay(item.get_group(), cells, barrier); });
  check_relay([](auto item, int* cells) { return relayed(item, cells); });
}

BOOST_AUTO_TEST_CASE(a_group_algorithm_publishes_through_restrict) {
  check_relay([](auto item, int* cells) {
    return relay(item.get_group(), cells, [](auto group) { sycl::any_of_group(group, true); });
  });
}

BOOST_AUTO_TEST_CASE(the_functions_of_a_sub_group_publish_through_restrict) {
  const auto in_sub_groups = [](auto wait) {
    check_relay([=](auto item, int* cells) {
      return relay(item.get_sub_group(), cells + item.get_sub_group().get_group_linear_id(), wait);
    });
  };
  in_sub_groups(barrier);
  in_sub_groups([](auto group) { sycl::group_broadcast(group, 1); });
}

BOOST_AUTO_TEST_CASE(every_form_of_acquiring_shows_what_the_host_released) {
  const sycl::device device = test_queue().get_device();
  if (std::ranges::count(device.get_info<sycl::info::device::atomic_memory_scope_capabilities>(),
                         memory_scope::system) == 0) {
    BOOST_TEST_MESSAGE("the host and a running kernel cannot share memory on this device");
    return;
  }
  check_handover(
      [](flag_ref flag, int round) { return flag.load(memory_order::acquire) == round; });
  check_handover([](flag_ref flag, int round) {
    const int seen = flag.load();
    sycl::atomic_fence(memory_order::acquire, memory_scope::system);
    return seen == round;
  });
  if (!device.has(sycl::aspect::usm_atomic_host_allocations)) {
    return;
  }
  check_handover(
      [](flag_ref flag, int round) { return flag.exchange(0, memory_order::acquire) == round; });
  check_handover([](flag_ref flag, int round) {
    return flag.compare_exchange_strong(round, 0, memory_order::acquire);
  });
  check_handover([](flag_ref flag, int round) {
    int previous = round - 1;
    return !flag.compare_exchange_strong(previous, previous, memory_order::relaxed,
                                         memory_order::acquire);
  });
  check_handover([](flag_ref flag, int round) {
    const int seen = flag.exchange(0);
    sycl::atomic_fence(memory_order::acquire, memory_scope::system);
    return seen == round;
  });
}

BOOST_AUTO_TEST_SUITE_END()
