// Launches, their order, events, host tasks and asynchronous errors.
#include "runtime/fixture.hpp"

#include <future>
#include <thread>

namespace {

using status = sycl::info::event_command_status;

status status_of(const sycl::event& submitted) {
  return submitted.get_info<sycl::info::event::command_execution_status>();
}

/// Appends a decimal digit, so that the result spells the order in which kernels ran.
struct append {
  std::uint64_t* number;
  int digit;
  void operator()() const { *number = *number * 10 + digit; }
};

struct increment {
  int* value;
  void operator()() const { ++*value; }
};

/// Holds up whatever depends on `event` until it is opened.
struct gate {
  explicit gate(sycl::queue& q)
      : event(q.submit([&](sycl::handler& group) {
          group.host_task([opened = promise.get_future()] { opened.wait(); });
        })) {}
  void open() { promise.set_value(); }

  std::promise<void> promise;
  sycl::event event;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(queues, with_queue)

BOOST_AUTO_TEST_CASE(a_range_of_any_shape_visits_each_point_once) {
  // The last two have more groups on an axis than NVIDIA allows.
  for (const sycl::range<3> extent : {sycl::range<3>{1, 1, 1},
                                      {3, 5, 7},
                                      {2, 3, 1025},
                                      {4, 0, 4},
                                      {1, 1, 100003},
                                      {1, 17000000, 1},
                                      {4200000, 1, 2}}) {
    const std::size_t count = extent.size() + 1;
    auto* visits = allocate<char>(count);
    q.parallel_for(extent, [=](sycl::item<3> point) { ++visits[point.get_linear_id()]; }).wait();
    const auto seen = read(visits, count);
    BOOST_TEST(std::size_t(std::count(seen.begin(), seen.end(), 1)) == extent.size());
    BOOST_TEST(seen.back() == 0);
  }
}

BOOST_AUTO_TEST_CASE(an_offset_moves_the_ids) {
  auto* ids = allocate<int>(8);
  q.parallel_for(sycl::range(3), sycl::id(4), [=](sycl::id<1> i) { ids[i] = i; }).wait();
  BOOST_TEST(read(ids, 8) == (std::vector{0, 0, 0, 0, 4, 5, 6, 0}));
}

BOOST_AUTO_TEST_CASE(local_accessors_do_not_overlap) {
  auto* out = allocate<int>(64);
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<char> bytes(33, group);
     const sycl::local_accessor<int, 2> grid({4, 8}, group);
     const sycl::local_accessor<int, 0> single(group);
     group.parallel_for(sycl::nd_range<1>(64, 32), [=](sycl::nd_item<1> item) {
       const int i = item.get_local_id(0);
       bytes[i] = i;
       grid[i / 8][i % 8] = 100 * i;
       if (i == 0) {
         single = 10000 * item.get_group(0);
       }
       sycl::group_barrier(item.get_group());
       out[item.get_global_id()] = bytes[31 - i] + grid.begin()[31 - i] + single;
     });
   }).wait();
  const auto values = read(out, 64);
  for (int i = 0; i < 64; ++i) {
    BOOST_TEST(values[i] == 101 * (31 - i % 32) + 10000 * (i / 32));
  }
}

BOOST_AUTO_TEST_CASE(an_impossible_launch_throws_from_the_submission) {
  const auto launch = [&](std::size_t global, std::size_t local, std::size_t bytes) {
    q.submit([&](sycl::handler& group) {
      const sycl::local_accessor<volatile char> memory(bytes, group);
      group.parallel_for(sycl::nd_range<1>(global, local),
                         [=](sycl::nd_item<1>) { memory[0] = 1; });
    });
  };
  CHECK_FAILS(nd_range, launch(10, 3, 1));
  CHECK_FAILS(nd_range, launch(10, 0, 1));
  CHECK_FAILS(nd_range, launch(1 << 20, 1 << 20, 1));
  CHECK_FAILS(memory_allocation, launch(1, 1, 1 << 30));
  CHECK_FAILS(success, launch(0, 0, 1));
  CHECK_FAILS(kernel_argument, q.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> memory(1, group);
    group.single_task([=] { memory[0] = 1; });
  }));
  CHECK_FAILS(invalid, q.submit([&](sycl::handler& group) {
    group.host_task([] {});
    group.single_task(increment{nullptr});
  }));
}

BOOST_AUTO_TEST_CASE(a_closure_too_large_for_arguments_arrives_whole) {
  auto* out = allocate<int>(2);
  for (int round = 0; round < 2; ++round) {
    std::array<int, 3000> table{};
    std::iota(table.begin(), table.end(), round);
    in_order.single_task([=] { out[round] = std::accumulate(table.begin(), table.end(), 0); });
  }
  in_order.wait();
  BOOST_TEST(read(out, 2) == (std::vector{4498500, 4501500}));
}

BOOST_AUTO_TEST_CASE(an_in_order_queue_keeps_its_order_behind_a_host_task) {
  auto* number = allocate<std::uint64_t>(1);
  in_order.single_task(append{number, 1});
  gate closed(in_order);
  const auto second = in_order.single_task(append{number, 2});
  in_order.single_task(append{number, 3});
  BOOST_CHECK(status_of(second) == status::submitted);
  closed.open();
  in_order.wait();
  BOOST_CHECK(status_of(second) == status::complete);
  BOOST_TEST(read(number)[0] == 123U);
}

BOOST_AUTO_TEST_CASE(a_blocked_command_holds_up_only_those_that_depend_on_it) {
  auto* number = allocate<std::uint64_t>(1);
  gate closed(q);
  auto third = q.single_task(closed.event, append{number, 3});
  auto fourth = in_order.single_task(third, append{number, 4});
  q.single_task({q.single_task(append{number, 1}), sycl::event()}, append{number, 2}).wait();
  BOOST_CHECK(fourth.get_wait_list() == std::vector{third});
  closed.open();
  fourth.wait();
  BOOST_TEST(read(number)[0] == 1234U);
}

BOOST_AUTO_TEST_CASE(an_event_knows_what_it_follows_through_buffers_and_in_order_queues) {
  sycl::buffer<int> values(1);
  gate closed(in_order);
  auto writer = in_order.fill(sycl::accessor(values), 1);
  auto reader = q.submit([&](sycl::handler& group) {
    group.depends_on(writer);
    group.host_task([in = sycl::accessor(values, group, sycl::read_only_host_task)] {});
  });
  auto next_writer = q.fill(sycl::accessor(values), 2);
  BOOST_CHECK(writer.get_wait_list() == std::vector{closed.event});
  BOOST_CHECK(reader.get_wait_list() == std::vector{writer});
  BOOST_CHECK(next_writer.get_wait_list() == (std::vector{writer, reader}));
  closed.open();
}

BOOST_AUTO_TEST_CASE(an_event_delivers_the_errors_of_what_it_follows_through_a_buffer) {
  for (const bool has_finished : {false, true}) {
    sycl::buffer<int> values(1);
    gate closed(in_order);
    in_order.submit([&](sycl::handler& group) {
      group.host_task([out = sycl::accessor(values, group, sycl::write_only_host_task)] {
        throw std::runtime_error("no values");
      });
    });
    if (has_finished) {
      closed.open();
      in_order.wait();
    }
    auto later = q.fill(sycl::accessor(values), 2);
    if (!has_finished) {
      closed.open();
    }
    later.wait_and_throw();
    BOOST_TEST(std::exchange(errors, {}) == std::vector<std::string>{"no values"});
  }
}

BOOST_AUTO_TEST_CASE(an_idle_queues_handler_ends_with_the_queue) {
  int* rounds = allocate<int>(2);
  const auto held = std::make_shared<int>();
  {
    sycl::queue own([held](const sycl::exception_list&) {});
    for (int launch = 0; launch < 3; ++launch) {
      own.single_task([=] {
        for (int i = 0; i < rounds[0]; ++i) {
          rounds[1] = 3 * rounds[1] + i;
        }
      });
      own.wait();
    }
  }
  BOOST_TEST(held.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_kernel_runs_though_nothing_waits_for_it) {
  auto* flag = allocate<int>(1, sycl::usm::alloc::host);
  const auto launch = q.single_task(increment{flag});
  for (int tries = 0; __atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0 && tries < 60000; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  BOOST_TEST(*flag == 1);
  while (status_of(launch) != status::complete) {
    std::this_thread::yield();
  }
}

BOOST_AUTO_TEST_CASE(a_larger_launch_is_submitted_while_a_small_one_waits_for_the_host) {
  if (!q.get_device().has(sycl::aspect::usm_atomic_host_allocations)) {
    return;
  }
  using flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  int* const cells = allocate<int>(1001, sycl::usm::alloc::host);
  in_order.single_task([=] {
    while (flag(cells[1000]).load() == 0) {
    }
  });
  in_order.parallel_for(1000, [=](sycl::id<1> i) { cells[i] = 1; });
  flag(cells[1000]).store(1);
  in_order.wait();
  BOOST_TEST(std::accumulate(cells, cells + 1000, 0) == 1000);
}

BOOST_AUTO_TEST_CASE(a_native_command_follows_its_dependencies_on_any_back_end) {
  int* const cell = allocate<int>(1);
  sycl::backend seen{};
  in_order.fill(cell, 3, 1);
  in_order.submit([&](sycl::handler& group) {
    group.ext_codeplay_enqueue_native_command(
        [&](const sycl::interop_handle& handle) { seen = handle.get_backend(); });
  });
  in_order.single_task([=] { *cell += 1; }).wait();
  BOOST_TEST((seen == q.get_backend()));
  BOOST_TEST(read(cell)[0] == 4);
}

BOOST_AUTO_TEST_CASE(more_commands_than_a_stream_holds_all_run) {
  auto* count = allocate<int>(1);
  gate closed(in_order);
  for (int i = 0; i < 6000; ++i) {
    in_order.single_task(increment{count});
    if (i == 3000) {
      closed.open();
    }
  }
  in_order.wait();
  BOOST_TEST(read(count)[0] == 6000);
}

BOOST_AUTO_TEST_CASE(many_threads_submit_to_shared_and_separate_queues) {
  constexpr int threads = 6;
  auto* counts = allocate<int>(threads + 1);
  std::vector<std::future<void>> results;
  results.reserve(threads);
  for (int t = 1; t <= threads; ++t) {
    results.push_back(std::async(std::launch::async, [&, t] {
      sycl::queue own(keep_errors);
      sycl::event last;
      for (int i = 0; i < 200; ++i) {
        in_order.single_task(increment{counts});
        last = (i % 3 == 0 ? q : own).single_task(last, [=] { counts[t] += t; });
        if (i % 50 == t) {
          in_order.wait();
        }
      }
      last.wait();
    }));
  }
  results.clear();
  in_order.wait();
  BOOST_TEST(read(counts, threads + 1) == (std::vector{1200, 200, 400, 600, 800, 1000, 1200}));
}

BOOST_AUTO_TEST_CASE(host_tasks_that_wait_for_one_another_all_get_a_thread) {
  std::atomic<int> arrived = 0;
  for (int i = 0; i < 8; ++i) {
    q.submit([&](sycl::handler& group) {
      group.host_task([&] {
        for (++arrived; arrived < 8;) {
          std::this_thread::yield();
        }
      });
    });
  }
  q.wait();
  BOOST_TEST(arrived == 8);
}

BOOST_AUTO_TEST_CASE(an_error_reaches_the_handler_once_and_only_when_asked_for) {
  const auto failing = [](sycl::handler& group) {
    group.host_task([] { throw std::runtime_error("lost"); });
  };
  auto failed = q.submit(failing);
  q.wait();
  BOOST_TEST(errors.empty());
  in_order.memset(nullptr, 0, 0, failed).wait_and_throw();
  q.throw_asynchronous();
  BOOST_TEST(std::exchange(errors, {}) == std::vector<std::string>{"lost"});

  sycl::queue(sycl::context(keep_errors), sycl::device()).submit(failing).wait();
  BOOST_TEST(std::exchange(errors, {}) == std::vector<std::string>{"lost"});
}

BOOST_AUTO_TEST_CASE(each_kernel_of_a_stream_reads_what_distant_groups_of_the_last_one_wrote) {
  constexpr int steps = 600;
  const std::size_t count = q.get_device().is_gpu() ? 1 << 21 : 1 << 12;
  int* from = allocate<int>(count);
  int* to = allocate<int>(count);
  in_order.fill(from, 0, count);
  for (int step = 0; step < steps; ++step) {
    in_order.parallel_for(count, [=](std::size_t i) {
      to[i] = std::min(from[count - 1 - i], from[(i + 1) % count]) + 1;
    });
    std::swap(from, to);
  }
  std::vector<int> last(count);
  in_order.copy(from, last.data(), count).wait();
  BOOST_TEST(std::ranges::count(last, steps) == std::ssize(last));
}

BOOST_AUTO_TEST_CASE(profiled_times_follow_the_order_of_the_queue) {
  namespace times = sycl::info::event_profiling;
  using namespace sycl::property::queue;
  sycl::queue timed(keep_errors, {sycl::property::queue::in_order(), enable_profiling()});
  auto* data = allocate<int>(2000);
  std::uint64_t previous_start = 0;
  for (const auto& next : {timed.single_task(increment{data}), timed.copy(data, data + 1000, 1000),
                           timed.fill(data, 1, 1000), timed.submit([](sycl::handler&) {}),
                           timed.submit([](sycl::handler& group) { group.host_task([] {}); })}) {
    const auto start = next.get_profiling_info<times::command_start>();
    BOOST_TEST(next.get_profiling_info<times::command_submit>() <= start);
    BOOST_TEST(start <= next.get_profiling_info<times::command_end>());
    BOOST_TEST(std::exchange(previous_start, start) <= start);
  }
  CHECK_FAILS(invalid, q.single_task(increment{data}).get_profiling_info<times::command_end>());
}

BOOST_AUTO_TEST_SUITE_END()
