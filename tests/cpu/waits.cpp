// Work-items that wait for each other on the host device. A fault here is a hang.
#include <boost/test/unit_test.hpp>
#include <sycl/sycl.hpp>

#include <array>
#include <tuple>

namespace {

using sycl::memory_order;
using atomic = sycl::atomic_ref<int, memory_order::acq_rel, sycl::memory_scope::device>;
using relaxed = sycl::atomic_ref<int, memory_order::relaxed, sycl::memory_scope::device>;

constexpr int group_size = 72; // The last bundle is not full.
constexpr int groups = 3;
constexpr int items = groups * group_size;
const sycl::nd_range<1> space(items, group_size);

void fence() { sycl::atomic_fence(memory_order::acq_rel, sycl::memory_scope::device); }

struct exchanged_both_ways {
  int word = 0;
  void lock() {
    for (int seen = 0; !atomic(word).compare_exchange_strong(seen, 1);) {
      seen = 0;
    }
  }
  void unlock() {
    int held = 1;
    atomic(word).compare_exchange_strong(held, 0);
  }
};

struct relaxed_bit {
  int word = 0;
  void lock() {
    while ((relaxed(word).fetch_or(4) & 4) != 0) {
    }
    fence();
  }
  void unlock() {
    fence();
    relaxed(word).fetch_and(~4);
  }
};

struct tickets {
  int drawn = 0;
  int served = 0;
  void lock() {
    const int ticket = relaxed(drawn).fetch_add(1);
    while (atomic(served).load() != ticket) {
    }
  }
  void unlock() {
    fence();
    relaxed(served).fetch_add(1);
  }
};

/// It passes on what it has seen, as a retried update does, but not in every iteration.
struct semaphore {
  int free = 1;
  void lock() {
    int seen = 0;
    do {
      seen = relaxed(free).load();
    } while (seen <= 0 || !atomic(free).compare_exchange_weak(seen, seen - 1));
  }
  void unlock() { atomic(free).fetch_add(1); }
};

/// Only a branch ties the end of its loop to what it reads.
struct with_a_flag {
  int word = 0;
  int attempts = 0;
  void lock() {
    for (int stage = 0; stage < 2;) {
      if (stage == 1 || atomic(word).exchange(1) == 0) {
        stage += 1 + relaxed(attempts).fetch_add(1) / INT32_MAX;
      }
    }
  }
  void unlock() { atomic(word).store(0); }
};

using locks = std::tuple<exchanged_both_ways, relaxed_bit, tickets, semaphore, with_a_flag>;

template <typename Lock>
struct counter {
  Lock lock;
  int total = 0;

  /// Returns the new total.
  int add(int amount) {
    lock.lock();
    const int result = total += amount;
    lock.unlock();
    return result;
  }
};

} // namespace

BOOST_AUTO_TEST_CASE_TEMPLATE(the_items_of_a_range_take_turns_at_a_lock, Lock, locks) {
  counter<Lock> sum;
  sycl::queue().parallel_for(items, [sum = &sum](sycl::id<1>) { sum->add(1); }).wait();
  BOOST_TEST(sum.total == items);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(items_take_turns_between_group_operations, Lock, locks) {
  counter<Lock> sum;
  std::array<int, items> places{};
  sycl::queue()
      .parallel_for(space,
                    [sum = &sum, places = places.data()](sycl::nd_item<1> item) {
                      const sycl::sub_group lanes = item.get_sub_group();
                      const int place = sum->add(sycl::group_broadcast(lanes, 1));
                      const int present = sycl::reduce_over_group(lanes, 1, sycl::plus<>());
                      const int all = sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
                      places[place - 1] =
                          all + present - static_cast<int>(lanes.get_local_range()[0]);
                    })
      .wait();
  BOOST_TEST(std::ranges::count(places, group_size) == items);
}

BOOST_AUTO_TEST_CASE(a_lock_may_be_in_local_memory) {
  std::array<int, items> totals{};
  sycl::queue()
      .submit([&](sycl::handler& commands) {
        const sycl::local_accessor<counter<relaxed_bit>> sum(1, commands);
        commands.parallel_for(space, [sum, totals = totals.data()](sycl::nd_item<1> item) {
          if (item.get_group().leader()) {
            sum[0] = {};
          }
          sycl::group_barrier(item.get_group());
          sum[0].add(2);
          sycl::group_barrier(item.get_group());
          totals[item.get_global_id(0)] = sum[0].total;
        });
      })
      .wait();
  BOOST_TEST(std::ranges::count(totals, 2 * group_size) == items);
}

BOOST_AUTO_TEST_CASE(a_leader_may_hold_a_lock_while_its_sub_group_works) {
  counter<exchanged_both_ways> sum;
  sycl::queue()
      .parallel_for(space,
                    [sum = &sum](sycl::nd_item<1> item) {
                      const sycl::sub_group lanes = item.get_sub_group();
                      for (int round = 0; round < 3; ++round) {
                        if (lanes.leader()) {
                          sum->lock.lock();
                        }
                        sycl::group_barrier(lanes);
                        const int total =
                            sum->total + sycl::reduce_over_group(lanes, 1, sycl::plus<>());
                        sycl::group_barrier(lanes);
                        if (lanes.leader()) {
                          sum->total = total;
                          sum->lock.unlock();
                        }
                      }
                    })
      .wait();
  BOOST_TEST(sum.total == 3 * items);
}

BOOST_AUTO_TEST_CASE(an_item_may_wait_for_an_earlier_one_of_its_range) {
  std::array<int, items + 1> counts{1};
  sycl::queue()
      .parallel_for(items,
                    [counts = static_cast<volatile int*>(counts.data())](sycl::id<1> i) {
                      while (counts[i] == 0) {
                      }
                      counts[i + 1] = counts[i] + 1;
                    })
      .wait();
  BOOST_TEST(counts.back() == items + 1);
}

BOOST_AUTO_TEST_CASE(an_item_may_wait_for_any_other_of_its_group) {
  std::array<int, groups> arrived{};
  std::array<int, items> counts{};
  sycl::queue()
      .parallel_for(space,
                    [arrived = arrived.data(), counts = counts.data()](sycl::nd_item<1> item) {
                      const std::size_t i = item.get_global_id(0);
                      int later = 0;
                      while (item.get_local_id(0) + 1 < group_size && later == 0) {
                        later = atomic(counts[i + 1]).load();
                      }
                      atomic(counts[i]).store(later + 1);
                      const atomic all(arrived[item.get_group(0)]);
                      for (all.fetch_add(1); all.load() < group_size;) {
                      }
                    })
      .wait();
  for (int i = 0; i < items; ++i) {
    BOOST_TEST(counts[i] == group_size - i % group_size);
  }
}
