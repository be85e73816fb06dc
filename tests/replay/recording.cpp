// Recording, launching and updating graphs, and each way to misuse one.
#include "extensions/device_fixture.hpp"

#include <future>
#include <thread>

namespace oneapi = sycl::ext::oneapi::experimental;

namespace {

sycl::event add(sycl::queue& queue, int* cells, int amount, std::size_t count = 8,
                const std::vector<sycl::event>& before = {}) {
  return queue.parallel_for(count, before, [=](sycl::id<1> i) { cells[i] += amount; });
}

sycl::event twice(sycl::queue& queue, int* cells, const std::vector<sycl::event>& before = {}) {
  return queue.parallel_for(8, before, [=](sycl::id<1> i) { cells[i] *= 2; });
}

void add(sycl::queue& queue, sycl::buffer<int>& to, sycl::buffer<int>& from) {
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor sum(to, group);
    const sycl::accessor term(from, group, sycl::read_only);
    group.parallel_for(to.get_range(), [=](sycl::id<1> i) { sum[i] += term[i]; });
  });
}

void sum(sycl::queue& queue, int* total, std::size_t count) {
  queue.parallel_for(count, sycl::reduction(total, sycl::plus<>()),
                     [=](sycl::id<1>, auto& partial) { partial += 1; });
}

template <typename Action>
void check_refused(const Action& action, const char* cause, int line = __builtin_LINE()) {
  check_contains(message_of(sycl::errc::invalid, action), cause, line);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(recording, device_fixture)

BOOST_AUTO_TEST_CASE(every_kind_of_command_runs_at_each_launch_and_not_before) {
  int seen = 0;
  std::vector<int> log;
  const kiln::graph step = kiln::record(queue, [&] {
    queue.fill(cells + 8, 5, 8);
    add(queue, cells, 1);
    queue.copy(cells, &seen, 1);
    queue.submit([&](sycl::handler& group) { group.host_task([&] { log.push_back(seen); }); });
    sum(queue, cells + 8, 1000);
    queue.copy(cells + 8, cells + 16, 1);
    queue.single_task([cells = cells] { cells[17] += cells[16]; });
  });
  BOOST_TEST(cell(0) + cell(8) == 0);
  BOOST_TEST(step.kernel_count() == 3U);
  for (int i = 0; i < 3; ++i) {
    step.launch();
  }
  BOOST_TEST(cell(17) == 3 * 1005);
  BOOST_TEST(log == (std::vector{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(an_empty_graph_takes_its_place_in_the_queue) {
  const kiln::graph nothing = kiln::record(queue, [] {});
  int done = 0;
  queue.submit([&](sycl::handler& group) { group.host_task([&] { done = 1; }); });
  nothing.launch().wait();
  BOOST_TEST(done == 1);
  BOOST_TEST(nothing.kernel_count() == 0U);
}

BOOST_AUTO_TEST_CASE(buffers_order_a_graph_against_other_queues_and_the_host) {
  sycl::queue unordered;
  sycl::buffer<int> a(8);
  sycl::buffer<int> b(8);
  const kiln::graph step = kiln::record(unordered, [&] {
    sycl::buffer<int> temporary(8);
    unordered.fill(sycl::accessor(temporary), 1);
    add(unordered, a, temporary);
    add(unordered, b, a);
    unordered.submit([&](sycl::handler& group) {
      const sycl::accessor elements(b, group, sycl::read_write_host_task);
      group.host_task([=](const sycl::interop_handle&) { elements[0] *= 10; });
    });
    add(unordered, b, a);
  });
  queue.fill(sycl::accessor(b), 0);
  {
    const sycl::host_accessor held(a);
    step.launch();
    held[0] = 4;
  }
  add(queue, a, b); // a = 5 + 55
  step.launch();
  BOOST_TEST(sycl::host_accessor(b)[0] == (55 + 61) * 10 + 61);
}

BOOST_AUTO_TEST_CASE(events_and_barriers_order_a_graph_on_an_out_of_order_queue) {
  queue.wait();
  sycl::queue unordered(queue.get_context(), queue.get_device());
  sycl::buffer<int> gate(1);
  const auto held_back = [&](int amount) {
    const sycl::event opened = unordered.fill(sycl::accessor(gate), 0);
    return add(unordered, cells, amount, 8, {opened});
  };
  const auto check = [&](int expected, const auto& launch) {
    {
      const sycl::host_accessor closed(gate);
      launch(held_back(1));
    }
    unordered.wait();
    BOOST_TEST(cell() == expected);
  };
  const kiln::graph doubling = kiln::record(unordered, [&] { twice(unordered, cells); });
  check(4, [&](sycl::event before) {
    doubling.launch(before);
    doubling.launch();
  });
  check(13, [&](sycl::event before) {
    kiln::record(unordered, [&] {
      add(unordered, cells, 3, 8, {twice(unordered, cells, {before})});
    }).launch();
  });
  check(28, [&](sycl::event) {
    kiln::record(unordered, [&] {
      unordered.ext_oneapi_submit_barrier();
      twice(unordered, cells);
    }).launch();
  });
}

BOOST_AUTO_TEST_CASE(only_this_threads_submissions_to_this_queue_are_kept) {
  queue.wait();
  sycl::queue other(queue.get_context(), queue.get_device());
  const kiln::graph step = kiln::record(queue, [&] {
    std::thread([&] {
      add(queue, cells, 1);
      queue.wait();
    }).join();
    add(other, cells, 10).wait();
    add(queue, cells, 100);
  });
  BOOST_TEST(cell() == 11);
  step.launch();
  BOOST_TEST(cell() == 111);
}

BOOST_AUTO_TEST_CASE(a_launch_sees_that_a_specialised_pointer_was_freed) {
  int* const memory = sycl::malloc_device<int>(1, queue);
  const kiln::graph step = kiln::record(
      queue, [&] { queue.single_task([fixed = kiln::specialized(memory)] { *fixed.get() = 1; }); });
  step.launch().wait();
  sycl::free(memory, queue);
  check_contains(message_of(sycl::errc::invalid, [&] { step.launch(); }), "has been freed");
}

BOOST_AUTO_TEST_CASE(a_launch_sees_that_the_memory_before_an_end_pointer_was_freed) {
  constexpr std::size_t count = 1'000'003; // No allocation starts at its end.
  int* const memory = sycl::malloc_device<int>(count, queue);
  const kiln::graph step =
      kiln::record(queue, [&] { queue.single_task([end = memory + count] { end[-1] = 1; }); });
  step.launch().wait();
  sycl::free(memory, queue);
  check_contains(message_of(sycl::errc::invalid, [&] { step.launch(); }), "has been freed");
}

BOOST_AUTO_TEST_CASE(a_graph_keeps_a_buffer_that_was_told_to_write_nowhere) {
  const kiln::graph step = [&] {
    sycl::buffer<int> own(1);
    own.set_final_data(nullptr);
    return kiln::record(queue, [&] {
      queue.submit([&](sycl::handler& group) {
        group.single_task(
            [cells = cells, kept = sycl::accessor(own, group)] { *cells = kept[0] = 5; });
      });
    });
  }();
  step.launch();
  BOOST_TEST(cell() == 5);
}

BOOST_AUTO_TEST_CASE(threads_record_update_and_launch_at_once) {
  constexpr int rounds = 50;
  const auto checked = [&](int* cell, int amount) {
    add(queue, cell, amount, 1);
    queue.parallel_for(1, [=](sycl::id<1> i) { assert(cell[i] > 0); });
  };
  kiln::graph shared = kiln::record(queue, [&] { checked(cells, 1); });
  std::vector<std::thread> threads;
  for (const int own : {1, 2, 3}) {
    threads.emplace_back([&, own] {
      for (int round = 0; round < rounds; ++round) {
        shared.update([&] { checked(cells, 1); });
        shared.launch();
        kiln::record(queue, [&] { checked(cells + own, own); }).launch();
      }
    });
  }
  std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
  BOOST_TEST((std::vector{cell(0), cell(1), cell(2)}) ==
             (std::vector{3 * rounds, rounds, 2 * rounds}));
}

BOOST_AUTO_TEST_CASE(each_long_kernel_of_two_threads_graphs_sees_the_whole_of_the_last) {
  constexpr std::size_t count = 1 << 17;
  constexpr int launches = 50;
  const auto rotate = [&] {
    sycl::queue own(queue.get_context(), queue.get_device(), sycl::property::queue::in_order());
    int* const halves = sycl::malloc_device<int>(2 * count, own);
    own.parallel_for(count, [=](sycl::id<1> i) { halves[i] = i; });
    const kiln::graph step = kiln::record(own, [&] {
      for (const std::size_t from : {std::size_t{0}, count, std::size_t{0}, count}) {
        own.parallel_for(count, [=](sycl::id<1> i) {
          halves[count - from + i] = halves[from + count - 1 - i] + 1;
        });
      }
    });
    for (int launch = 0; launch < launches; ++launch) {
      step.launch();
    }
    std::vector<int> found(count);
    own.copy(halves, found.data(), count).wait();
    sycl::free(halves, own);
    return std::ranges::all_of(found,
                               [next = 4 * launches](int each) mutable { return each == next++; });
  };
  std::future<bool> other = std::async(std::launch::async, rotate);
  BOOST_TEST(rotate());
  BOOST_TEST(other.get());
}

BOOST_AUTO_TEST_CASE(a_graph_that_is_launched_while_recording_becomes_a_part) {
  const kiln::graph inner = kiln::record(queue, [&] { add(queue, cells, 1); });
  const kiln::graph outer = kiln::record(queue, [&] {
    inner.launch();
    twice(queue, cells, {inner.launch()});
  });
  outer.launch();
  BOOST_TEST(cell() == 4);
  BOOST_TEST(outer.kernel_count() == 1U);
}

BOOST_AUTO_TEST_CASE(launches_keep_their_arguments_through_an_update_and_the_graphs_end) {
  sycl::buffer<int> gate(1);
  {
    const sycl::host_accessor closed(gate);
    queue.fill(sycl::accessor(gate), 0);
    kiln::graph step = kiln::record(queue, [&] { add(queue, cells, 1, 0); });
    step.launch();
    step.update([&] { add(queue, cells, 1); });
    step.launch();
    step.update([&] { add(queue, cells + 7, 10, 2); });
    step.launch();
  }
  BOOST_TEST((std::vector{cell(0), cell(7), cell(8), cell(9)}) == (std::vector{1, 11, 10, 0}));
}

BOOST_AUTO_TEST_CASE(an_update_with_other_commands_changes_nothing) {
  kiln::graph step = kiln::record(queue, [&] { add(queue, cells, 1); });
  check_refused([&] { step.update([&] { twice(queue, cells); }); }, "command 1 of the graph is");
  check_refused([&] { step.update([&] { queue.fill(cells, 7, 1); }); }, "its update is a fill");
  check_refused([&] { step.update([] {}); }, "has 1 command, and its update has 0");
  step.launch();
  BOOST_TEST(cell() == 1);
}

BOOST_AUTO_TEST_CASE(waiting_while_recording_throws_and_leaves_the_queue_usable) {
  sycl::buffer<int> buffer(1);
  sycl::event kept;
  const auto check = [&](const auto& misuse, const char* cause) {
    const auto submit = [&] {
      kept = add(queue, cells, 100);
      misuse();
    };
    check_refused([&] { kiln::record(queue, submit); }, cause);
    add(queue, cells, 1).wait();
  };
  check([&] { queue.wait(); }, "a queue cannot be waited for while a graph is recording");
  check([&] { kept.wait(); }, "cannot be waited for");
  check([&] { sycl::host_accessor{buffer}; }, "a host accessor cannot be taken");
  check([&] { kiln::record(queue, [] {}); }, "already being recorded");
  check([] { throw sycl::exception(sycl::errc::invalid, "my own"); }, "my own");
  check_refused([&] { add(queue, cells, 100, 8, {kept}); }, "only a command of the same graph");
  BOOST_TEST(cell() == 5);
}

BOOST_AUTO_TEST_CASE(a_launch_after_its_memory_was_freed_throws) {
  int* freed = sycl::malloc_device<int>(8, queue);
  kiln::graph kernel = kiln::record(queue, [&] { add(queue, freed, 1); });
  const kiln::graph copy = kiln::record(queue, [&] { queue.copy(cells, freed + 1, 1); });
  kernel.launch();
  sycl::free(freed, queue);
  int* successor = sycl::malloc_device<int>(8, queue); // Often at the same address.
  check_refused([&] { kernel.launch(); }, "memory that has been freed");
  check_refused([&] { copy.launch(); }, "memory that has been freed");
  kernel.update([&] { add(queue, cells, 1); });
  sycl::free(successor, queue);
  kernel.launch();
  BOOST_TEST(cell() == 1);

  int value = 0;
  std::optional<sycl::buffer<int>> buffer(std::in_place, &value, sycl::range<1>(1));
  const kiln::graph fill = kiln::record(queue, [&] { queue.fill(sycl::accessor(*buffer), 3); });
  fill.launch();
  buffer.reset();
  BOOST_TEST(value == 3);
  check_refused([&] { fill.launch(); }, "a buffer of 4 bytes that has been destroyed");
}

BOOST_AUTO_TEST_CASE(a_launchs_times_span_all_its_commands) {
  using namespace sycl::info::event_profiling;
  sycl::queue timed(queue.get_context(), queue.get_device(),
                    {sycl::property::queue::enable_profiling(), sycl::property::queue::in_order()});
  constexpr std::chrono::nanoseconds pause = std::chrono::milliseconds(2);
  queue.wait();
  const sycl::event done = kiln::record(timed, [&] {
                             timed.submit([&](sycl::handler& group) {
                               group.host_task([=] { std::this_thread::sleep_for(pause); });
                             });
                             add(timed, cells, 1);
                           }).launch();
  BOOST_TEST(done.get_profiling_info<command_end>() >=
             done.get_profiling_info<command_start>() + pause.count() / 2);
}

BOOST_AUTO_TEST_CASE(a_command_graph_records_several_queues_and_runs_on_any) {
  queue.wait();
  sycl::queue second(queue.get_context(), queue.get_device());
  oneapi::command_graph graph(queue);
  BOOST_TEST(queue.get_device().has(sycl::aspect::ext_oneapi_limited_graph));
  graph.begin_recording(queue);
  BOOST_TEST((queue.ext_oneapi_get_graph() == graph && graph.empty()));
  sycl::event first;
  std::thread([&] { first = add(queue, cells, 1); }).join();
  twice(second, cells, {first});
  BOOST_TEST((second.ext_oneapi_get_state() == oneapi::queue_state::recording));
  sum(second, cells + 8, 5000);
  graph.end_recording();
  BOOST_TEST((second.ext_oneapi_get_state() == oneapi::queue_state::executing));

  auto executable = graph.finalize();
  for (int i = 0; i < 5; ++i) {
    queue.ext_oneapi_graph(executable);
    second.submit([&](sycl::handler& group) { group.ext_oneapi_graph(executable); });
    sum(second, cells + 9 + i, 5000);
  }
  second.wait();
  BOOST_TEST((std::vector{cell(0), cell(8), cell(13)}) == (std::vector{2046, 50000, 5000}));
}

BOOST_AUTO_TEST_CASE(two_threads_bring_one_queue_into_a_recording_at_once) {
  queue.wait();
  sycl::queue second(queue.get_context(), queue.get_device());
  constexpr int rounds = 20;
  for (int round = 0; round < rounds; ++round) {
    oneapi::command_graph graph(queue);
    graph.begin_recording(queue);
    const sycl::event first = add(queue, cells, 1);
    std::future<sycl::event> other =
        std::async(std::launch::async, [&] { return add(second, cells, 2, 4, {first}); });
    add(second, cells + 4, 3, 4, {first});
    other.get();
    graph.end_recording();
    auto executable = graph.finalize();
    queue.ext_oneapi_graph(executable).wait();
  }
  BOOST_TEST((std::vector{cell(0), cell(7)}) == (std::vector{3 * rounds, 4 * rounds}));
}

BOOST_AUTO_TEST_CASE(a_command_graph_keeps_its_extensions_rules) {
  const auto recorded = [&](int amount) {
    oneapi::command_graph graph(queue.get_context(), queue.get_device());
    graph.begin_recording(queue);
    add(queue, cells, amount);
    graph.end_recording(queue);
    return graph;
  };
  check_refused([&] { recorded(1).finalize().update(recorded(2)); }, "property::graph::updatable");
  auto executable = recorded(1).finalize(oneapi::property::graph::updatable());
  executable.update(recorded(2));
  const sycl::event outside = queue.ext_oneapi_graph(executable);
  sycl::queue foreign(sycl::context(queue.get_device()), queue.get_device());
  check_refused([&] { foreign.ext_oneapi_graph(executable); }, "its own device and context");

  sycl::buffer<int> buffer(1);
  {
    oneapi::command_graph graph(queue);
    graph.begin_recording(queue);
    check_refused([&] { graph.begin_recording(queue); }, "already being recorded");
    check_refused([&] { graph.begin_recording(foreign); }, "its own device and context");
    check_refused([&] { oneapi::command_graph(queue).end_recording(queue); }, "another graph");
    check_refused([&] { add(queue, cells, 1, 8, {outside}); }, "events of the same graph");
    check_refused([&] { queue.fill(sycl::accessor(buffer), 1); }, "assume_buffer_outlives_graph");
  }
  {
    oneapi::command_graph graph(queue, oneapi::property::graph::assume_buffer_outlives_graph());
    graph.begin_recording(queue);
    sycl::host_accessor{buffer}[0] = 0;
    queue.fill(sycl::accessor(buffer), 1);
    check_refused([&] { sycl::host_accessor{buffer}; }, "a host accessor cannot be taken");
  }
  check_refused([&] { queue.ext_oneapi_get_graph(); }, "no command_graph is recording");
  BOOST_TEST(cell() == 2);
}

BOOST_AUTO_TEST_SUITE_END()
