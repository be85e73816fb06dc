// What the driver is asked to launch, on which streams and after what.
#include "fixture.hpp"

#include <sycl/ext/kiln.hpp>

#include <random>

namespace ext = sycl::ext::kiln;
using fake_cuda::status;
using fake_cuda::take_launches;

BOOST_FIXTURE_TEST_SUITE(launches, with_fake_driver)

BOOST_AUTO_TEST_CASE(a_launch_has_its_name_shape_arguments_and_local_memory) {
  BOOST_TEST(q.get_device().get_info<sycl::info::device::local_mem_size>() ==
             fake_cuda::shared_bytes);
  auto* const out = allocate<double>(1);
  const double value = std::stod("2.5");
  q.submit([&](sycl::handler& group) {
     const sycl::local_accessor<double> tile(fake_cuda::shared_bytes / sizeof(double), group);
     group.parallel_for<class tiled>(sycl::nd_range<2>({6, 64}, {2, 16}),
                                     [=](sycl::nd_item<2> item) {
                                       tile[item.get_local_linear_id()] = value;
                                       sycl::group_barrier(item.get_group());
                                       *out = tile[5];
                                     });
   }).wait();
  const fake_cuda::launch made = take_launches().at(0);
  BOOST_TEST(made.symbol.find("tiled") != std::string::npos);
  BOOST_TEST((made.grid == std::array{4U, 3U, 1U} && made.block == std::array{16U, 2U, 1U}));
  BOOST_TEST(made.shared_bytes == fake_cuda::shared_bytes);
  BOOST_TEST(std::ranges::count(made.parameters, bytes_of(out)) == 1);
  BOOST_TEST(std::ranges::count(made.parameters, bytes_of(value)) == 1);
}

BOOST_AUTO_TEST_CASE(a_large_closure_is_passed_whole_or_in_the_gpus_memory) {
  int* const out = allocate<int>(1);
  const auto launch_with = [&]<std::size_t Count>(std::array<int, Count> table) {
    std::iota(table.begin(), table.end(), 1000);
    q.parallel_for(Count, [=](sycl::id<1> i) { out[i] = table[i]; }).wait();
    return std::pair{bytes_of(table), take_launches().at(0).parameters.back()};
  };
  const auto [small, closure] = launch_with(std::array<int, 500>{});
  BOOST_TEST(closure.find(small) != std::string::npos);
  const auto [large, address] = launch_with(std::array<int, 5000>{});
  const void* copy = nullptr;
  std::memcpy(static_cast<void*>(&copy), address.data(), sizeof copy);
  BOOST_TEST(
      std::string(static_cast<char*>(fake_cuda::backing(copy)), large.size() + 8).find(large) !=
      std::string::npos);
}

BOOST_AUTO_TEST_CASE(the_drivers_binary_is_cached) {
  const std::string text =
      "KILN_KERNEL void f(int* p) { *p = " + std::to_string(std::random_device()() / 2) + "; }";
  int* const out = allocate<int>(1);
  const auto launch_anew = [&] {
    ext::launch(q, sycl::nd_range<1>(1, 1), ext::codelet::from_source(text).kernel("f"), out)
        .wait();
  };
  BOOST_TEST(calls_in("cuLinkComplete", launch_anew) == 1);
  BOOST_TEST(calls_in("cuLinkComplete", launch_anew) == 0);
}

BOOST_AUTO_TEST_CASE(an_in_order_queue_has_one_stream_and_few_events) {
  int* const cell = allocate<int>(1);
  count_in_first_parameter();
  const int events = calls_in("cuEventRecord", [&] {
    for (int i = 0; i < 3000; ++i) {
      add_one(in_order, cell);
    }
    in_order.wait();
  });
  BOOST_TEST(events < 30);
  BOOST_TEST(read(cell)[0] == 3000);
  const auto made = take_launches();
  BOOST_TEST(std::ranges::count(made, made[0].stream, &fake_cuda::launch::stream) == 3000);
}

BOOST_AUTO_TEST_CASE(independent_kernels_overlap_until_a_barrier) {
  int* const cells = allocate<int>(9);
  for (int i = 0; i < 8; ++i) {
    add_one(q, cells + i);
  }
  q.ext_oneapi_submit_barrier();
  add_one(q, cells + 8).wait();
  const auto made = take_launches();
  for (int i = 0; i < 8; ++i) {
    BOOST_TEST(made.at(8).follows(made[i]));
    BOOST_TEST(std::ranges::count_if(
                   made, [&](const auto& other) { return made[i].follows(other); }) == 1);
  }
}

BOOST_AUTO_TEST_CASE(every_dependency_is_kept_across_streams) {
  constexpr std::size_t count = 400;
  int* const cell = allocate<int>(1);
  count_in_first_parameter();
  std::mt19937 random(1);
  std::vector<sycl::event> events;
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  for (std::size_t next = 0; next < count; ++next) {
    std::vector<sycl::event> after;
    for (auto left = random() % 4; left != 0 && next != 0; --left) {
      edges.emplace_back(next - 1 - random() % std::min<std::size_t>(next, 20), next);
      after.push_back(events[edges.back().first]);
    }
    events.push_back(add_one(q, cell, after));
    if (random() % 50 == 0) {
      events[random() % events.size()].wait();
    }
  }
  q.wait();
  BOOST_TEST(read(cell)[0] == static_cast<int>(count));
  const auto made = take_launches();
  BOOST_TEST(std::ranges::all_of(
      edges, [&](const auto& edge) { return made.at(edge.second).follows(made.at(edge.first)); }));
}

BOOST_AUTO_TEST_CASE(reductions_and_the_users_of_a_buffer_do_not_overlap) {
  int* const sums = allocate<int>(2);
  sycl::buffer<int> shared(1);
  for (int i = 0; i < 2; ++i) {
    q.parallel_for(sycl::range(1 << 20), sycl::reduction(sums + i, sycl::plus<>()),
                   [](sycl::id<1>, auto& sum) { sum += 1; });
    q.submit([&](sycl::handler& group) {
      group.single_task([cell = sycl::accessor(shared, group)] { ++cell[0]; });
    });
  }
  q.wait();
  const auto made = take_launches();
  BOOST_TEST(made.at(2).follows(made[0]));
  BOOST_TEST(made.at(3).follows(made[1]));
}

BOOST_AUTO_TEST_CASE(an_event_is_polled_and_timed) {
  sycl::queue timed(sycl::property::queue::enable_profiling{});
  int* const cell = allocate<int>(1);
  count_in_first_parameter();
  const sycl::event first = add_one(timed, cell);
  const sycl::event second = add_one(timed, cell, {first});
  while (second.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete) {
  }
  BOOST_TEST(*static_cast<int*>(fake_cuda::backing(cell)) == 2);
  using namespace sycl::info::event_profiling;
  BOOST_TEST(std::ranges::is_sorted(std::array{
      first.get_profiling_info<command_submit>(), first.get_profiling_info<command_start>(),
      first.get_profiling_info<command_end>(), second.get_profiling_info<command_end>()}));
}

BOOST_AUTO_TEST_CASE(a_graphs_launches_become_cuda_graphs_between_its_copies) {
  int* const cells = allocate<int>(2);
  count_in_first_parameter();
  const auto step = [&] {
    add_one(in_order, cells), add_one(in_order, cells), add_one(in_order, cells);
    in_order.copy(cells, cells + 1, 1);
    add_one(in_order, cells + 1), add_one(in_order, cells + 1);
  };
  const ext::graph recorded = ext::record(in_order, step, ext::graph_options().fuse(false));
  fake_cuda::on_run([=, runs = 0](const fake_cuda::launch&) mutable {
    ++*static_cast<int*>(fake_cuda::backing(runs++ % 5 < 3 ? cells : cells + 1));
  });
  BOOST_TEST(calls_in("cuGraphLaunch", [&] { recorded.launch(); }) == 0);
  BOOST_TEST(calls_in("cuGraphLaunch", [&] { recorded.launch(); }) == 2);
  BOOST_TEST(calls_in("cuLaunchKernelEx", [&] { recorded.launch().wait(); }) == 0);
  BOOST_TEST(read(cells, 2) == (std::vector{9, 11}));
}

BOOST_AUTO_TEST_CASE(a_drivers_failure_is_reported_and_the_queue_goes_on) {
  int* const cell = allocate<int>(1);
  count_in_first_parameter();
  fake_cuda::fail_next("cuLaunchKernelEx", status::launch_out_of_resources);
  add_one(in_order, cell), add_one(in_order, cell);
  BOOST_TEST(take_error().find("launch of kernel 'lambda at fixture.hpp") != std::string::npos);
  BOOST_TEST(read(cell)[0] == 1);

  add_one(in_order, cell);
  fake_cuda::fail_next("cuStreamSynchronize", status::illegal_address);
  BOOST_TEST(take_error().find("KILN_CHECK=bounds") != std::string::npos);
  add_one(in_order, cell).wait();
  BOOST_TEST(read(cell)[0] == 3);

  fake_cuda::fail_next("cuLinkAddData", status::invalid_ptx);
  const ext::specialized<unsigned> fresh(std::random_device{}());
  CHECK_FAILS(build, q.single_task([=] { *cell = static_cast<int>(fresh.get()); }));
}

BOOST_AUTO_TEST_SUITE_END()
