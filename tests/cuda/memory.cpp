// Copies, fills, pools and shared memory on the pretend driver.
#include "fixture.hpp"

#include <fstream>
#include <numeric>
#include <thread>
#include <unistd.h>

using sycl::usm::alloc;

namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20;

std::ptrdiff_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

/// A system call takes no fault, so this works only on pages that the host has.
bool can_read_into(int* cell, int value) {
  std::array<int, 2> ends{};
  const bool has_read =
      pipe(ends.data()) == 0 && write(ends[1], &value, 4) == 4 && read(ends[0], cell, 4) == 4;
  std::ranges::for_each(ends, close);
  return has_read;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(memory, with_fake_driver)

BOOST_AUTO_TEST_CASE(a_copy_keeps_its_place_between_any_kinds_of_memory) {
  for (const std::size_t count : {3, 100000}) {
    std::vector<int> first = counting(count), middle(count), last(count);
    int* from = first.data();
    for (int* to : {allocate<int>(count), allocate<int>(count, alloc::host), middle.data(),
                    allocate<int>(count, alloc::shared), allocate<int>(count), last.data()}) {
      in_order.copy(std::exchange(from, to), to, count);
    }
    in_order.wait();
    BOOST_TEST((last == first));
  }
}

BOOST_AUTO_TEST_CASE(a_fill_takes_any_pattern_at_any_address) {
  constexpr std::size_t bytes = 3 * megabyte;
  char* const memory = allocate<char>(bytes);
  const auto check = [&]<std::size_t Size>(std::array<char, Size> pattern, std::size_t offset) {
    std::iota(pattern.begin(), pattern.end(), offset + 1);
    const std::size_t count = (bytes - 100) / Size;
    std::vector<char> expected = read(memory, bytes);
    std::fill_n(reinterpret_cast<decltype(pattern)*>(&expected[offset]), count, pattern);
    q.fill(memory + offset, pattern, count).wait();
    BOOST_TEST((read(memory, bytes) == expected), Size << " bytes at " << offset);
  };
  for (const std::size_t offset : {0, 1, 4}) {
    check(std::array<char, 1>{}, offset), check(std::array<char, 2>{}, offset);
    check(std::array<char, 4>{}, offset), check(std::array<char, 8>{}, offset);
    check(std::array<char, 12>{}, offset), check(std::array<char, 64>{}, offset);
  }
}

BOOST_AUTO_TEST_CASE(rows_are_copied_in_one_call) {
  int* const wide = allocate<int>(12);
  const std::vector rows = counting(6, 1);
  BOOST_TEST(calls_in("cuMemcpy2DAsync",
                      [&] { q.ext_oneapi_copy2d(rows.data(), 2, wide, 4, 2, 3).wait(); }) == 1);
  BOOST_TEST(read(wide, 12) == (std::vector{1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0}));
}

BOOST_AUTO_TEST_CASE(freed_memory_is_reused_and_given_back_under_pressure) {
  const int allocated = calls_in("cuMemAlloc", [&] {
    for (int i = 0; i < 10; ++i) {
      sycl::free(sycl::malloc_device(50 * megabyte, q), q);
    }
  });
  BOOST_TEST(allocated == 1);
  sycl::free(sycl::malloc_shared(50 * megabyte, q), q);
  void* const most = sycl::malloc_device(fake_cuda::device_bytes - 45 * megabyte, q);
  BOOST_TEST(most != nullptr);
  BOOST_TEST(sycl::malloc_shared(50 * megabyte, q) == nullptr);
  sycl::free(most, q);

  int* const cell = allocate<int>(1);
  sycl::free(sycl::malloc_device(50 * megabyte, q), q);
  fake_cuda::fail_next("cuLaunchKernelEx", fake_cuda::status::out_of_memory);
  BOOST_TEST(calls_in("cuLaunchKernelEx", [&] { add_one(q, cell).wait(); }) == 2);
}

BOOST_AUTO_TEST_CASE(the_host_and_kernels_take_turns_at_shared_memory) {
  count_in_first_parameter();
  for (const std::size_t count : {1, 5000, 1000000}) {
    int* const last = allocate<int>(count, alloc::shared) + count - 1;
    for (int round = 0; round < 3; ++round) {
      *last += 10;
      add_one(q, last).wait();
    }
    BOOST_TEST(*last == 33);
  }
}

BOOST_AUTO_TEST_CASE(new_shared_memory_takes_a_system_call_after_commands_on_other_memory) {
  int* const older = allocate<int>(1, alloc::shared);
  add_one(q, older).wait();
  for (const std::size_t count : {1, 1000000}) {
    int* const fresh = sycl::malloc_shared<int>(count, q);
    allocations.push_back(fresh);
    q.copy(older, allocate<int>(1), 1).wait();
    BOOST_TEST(can_read_into(fresh, 77));
    BOOST_TEST(read(fresh)[0] == 77);
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_takes_only_the_shared_memory_that_it_can_reach) {
  for (const std::size_t count : {1, 1000000}) {
    int* const used = allocate<int>(count, alloc::shared);
    allocate<char>(count, alloc::shared);
    int* const other = allocate<int>(count, alloc::shared);
    count_in_first_parameter();
    *other = 0;
    add_one(q, used).wait();
    BOOST_TEST(can_read_into(other, 5));
    BOOST_TEST(!can_read_into(used, 5));

    // A pointer that it loads, or one that the program has moved, may lead anywhere.
    fake_cuda::on_run(nullptr);
    int** const table = allocate<int*>(1);
    q.single_task([=] { ++**table; }).wait();
    BOOST_TEST(!can_read_into(other, 6));
    *other = 7;
    q.single_task([from_one = other - 1] { ++from_one[1]; }).wait();
    BOOST_TEST(*static_cast<int*>(fake_cuda::backing(other)) == 7);
  }
}

BOOST_AUTO_TEST_CASE(a_total_that_goes_to_and_fro_moves_alone) {
  int* const total = allocate<int>(1, alloc::shared);
  int* const other = allocate<int>(1, alloc::shared);
  count_in_first_parameter();
  *other = 0;
  for (int round = 0; round < 100; ++round) {
    *total = round;
    add_one(q, total).wait();
    BOOST_REQUIRE(*total == round + 1);
    BOOST_REQUIRE(can_read_into(other, round));
  }
}

BOOST_AUTO_TEST_CASE(a_reduction_updates_its_total_on_the_host_until_a_kernel_needs_it) {
  int* const total = allocate<int>(2, alloc::shared) + 1;
  // The total is the one pointer that is not aligned to 8 bytes.
  fake_cuda::on_run([](const fake_cuda::launch& running) {
    for (const std::string& parameter : running.parameters) {
      std::uintptr_t word = 0;
      std::memcpy(&word, parameter.data(), std::min(parameter.size(), sizeof word));
      if (word > UINT32_MAX && word % 8 == 4) {
        ++*static_cast<int*>(fake_cuda::backing(reinterpret_cast<void*>(word)));
      }
    }
  });
  const auto reduce = [&] {
    return in_order.parallel_for(1, sycl::reduction(total, sycl::plus<>()),
                                 [](sycl::id<1>, auto& sum) { sum += 1; });
  };
  const auto copies_in_round = [&] {
    return calls_in("cuMemcpyAsync", [&] {
      *total = 10;
      reduce().wait();
      BOOST_TEST(*total == 11);
    });
  };
  copies_in_round();
  BOOST_TEST(copies_in_round() == 0);
  reduce();
  add_one(in_order, total).wait();
  BOOST_TEST(*total == 13);
  BOOST_TEST(copies_in_round() == 2);
}

BOOST_AUTO_TEST_CASE(large_copies_of_ordinary_memory_go_in_pieces_and_in_order) {
  std::vector<int> values((std::size_t{20} << 20) + 3);
  std::iota(values.begin(), values.end(), 0);
  int* const cells = allocate<int>(values.size());
  std::vector<int> back(values.size());
  count_in_first_parameter();
  BOOST_TEST(calls_in("cuMemcpyAsync", [&] {
               in_order.copy(values.data(), cells, values.size());
               add_one(in_order, cells);
               in_order.copy(cells, back.data(), back.size()).wait();
             }) == (std::thread::hardware_concurrency() > 1 ? 2 * 81 : 2));
  ++values[0];
  BOOST_TEST((back == values));

  fake_cuda::fail_next("cuMemcpyAsync", fake_cuda::status::invalid_value);
  q.copy(cells, back.data(), back.size());
  BOOST_TEST(take_error().find("cuMemcpyAsync") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(small_allocations_wait_for_no_kernel_and_each_come_to_the_host_in_one_copy) {
  std::vector<int*> arrays;
  const auto add = [&] {
    allocations.push_back(arrays.emplace_back(sycl::malloc_shared<int>(4000, q)));
    std::fill_n(arrays.back(), 4000, 1);
  };
  add();
  add_one(q, arrays[0]);
  BOOST_TEST(calls_in("cuStreamSynchronize", [&] {
               while (arrays.size() < 100) {
                 add();
               }
             }) == 0);
  add_one(q, arrays[0] + 1).wait();
  int sum = 0;
  const int copies = calls_in("cuMemcpyAsync", [&] {
    for (int i = 0; i < 4000; ++i) {
      sum += arrays[10][i] + arrays[20][i] + arrays[30][i];
    }
  });
  BOOST_TEST(copies == 3);
  BOOST_TEST(sum == 12000);
}

BOOST_AUTO_TEST_CASE(a_hundred_thousand_small_allocations_live_and_keep_their_values) {
  const std::ptrdiff_t before = count_mappings();
  std::vector<int*> cells;
  for (int i = 0; i < 100000; ++i) {
    *cells.emplace_back(sycl::malloc_shared<int>(1, q)) = i;
  }
  count_in_first_parameter();
  add_one(q, cells[0]).wait();
  int right = 0;
  for (int i = 0; i < 100000; i += 2) {
    right += *cells[i] == std::max(i, 1) ? 1 : 0;
  }
  BOOST_TEST(right == 50000);
  BOOST_TEST(count_mappings() - before < 20000);
  for (int* cell : cells) {
    sycl::free(cell, q);
  }
  BOOST_TEST(count_mappings() - before < 200);
}

BOOST_AUTO_TEST_CASE(a_short_read_back_waits_once_and_writes_only_its_bytes) {
  int* const cells = allocate<int>(2);
  count_in_first_parameter();
  in_order.fill(cells, 6, 2);
  add_one(in_order, cells).wait();
  std::array seen{0, 0, -1};
  BOOST_TEST(
      calls_in("cuStreamSynchronize", [&] { in_order.copy(cells, seen.data(), 2).wait(); }) == 1);
  BOOST_TEST(seen == (std::array{7, 6, -1}));

  fake_cuda::fail_next("cuMemcpyAsync", fake_cuda::status::invalid_value);
  in_order.copy(cells, &seen[2], 1).wait();
  BOOST_TEST(take_error().find("cuMemcpyAsync") != std::string::npos);
  BOOST_TEST(seen[2] == -1);
}

BOOST_AUTO_TEST_CASE(two_gpus_copy_to_each_other_directly) {
  const auto gpus = sycl::device::get_devices();
  const sycl::context both(gpus);
  sycl::queue first(both, gpus.at(0));
  sycl::queue second(both, gpus.at(1));
  BOOST_TEST(fake_cuda::calls_of("cuCtxEnablePeerAccess") == 2);

  int* const here = sycl::malloc_device<int>(1, first);
  int* const there = sycl::malloc_device<int>(1, second);
  allocations.insert(allocations.end(), {here, there});
  first.fill(here, 7, 1).wait();
  BOOST_TEST(calls_in("cuMemcpyAsync", [&] { second.copy(here, there, 1).wait(); }) == 1);
  BOOST_TEST(*static_cast<int*>(fake_cuda::backing(there)) == 7);

  sycl::buffer<int> moved(1);
  first.submit([&](sycl::handler& group) { group.fill(sycl::accessor(moved, group), 8); }).wait();
  BOOST_TEST(calls_in("cuMemcpyAsync", [&] {
               second
                   .submit([&](sycl::handler& group) {
                     group.copy(sycl::accessor(moved, group, sycl::read_only), there);
                   })
                   .wait();
             }) == 2);
  BOOST_TEST(*static_cast<int*>(fake_cuda::backing(there)) == 8);
}

BOOST_AUTO_TEST_CASE(shared_memory_can_be_managed,
                     *boost::unit_test::label("managed") * boost::unit_test::disabled()) {
  int* cell = nullptr;
  BOOST_TEST(calls_in("cuMemAllocManaged", [&] { cell = allocate<int>(1, alloc::shared); }) == 1);
  count_in_first_parameter();
  add_one(q, cell).wait();
  BOOST_TEST(*cell == 1);
  add_one(q, cell).wait();
  BOOST_TEST(can_read_into(cell, 5));
  BOOST_TEST(read(cell)[0] == 5);
}

BOOST_AUTO_TEST_SUITE_END()
