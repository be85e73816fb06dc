// Buffers and accessors: dependencies, movement, views and write-back.
#include "runtime/fixture.hpp"

#include <list>
#include <mutex>

namespace {

sycl::event add(sycl::queue& q, sycl::buffer<int>& target, int amount) {
  return q.submit([&](sycl::handler& group) {
    const sycl::accessor values(target, group);
    group.parallel_for(values.size(), [=](sycl::item<1> i) { values[i] += amount; });
  });
}

template <int Dimensions>
std::vector<int> contents(sycl::buffer<int, Dimensions>& source) {
  const sycl::host_accessor values(source, sycl::read_only);
  return {values.begin(), values.end()};
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(buffers, with_queue)

BOOST_AUTO_TEST_CASE(kernels_and_host_tasks_on_two_queues_see_each_others_writes) {
  auto data = counting(1000);
  {
    sycl::buffer values(data);
    for (int round = 0; round < 20; ++round) {
      add(q, values, 1);
      add(in_order, values, 10);
      q.submit([&](sycl::handler& group) {
        const sycl::accessor on_host(values, group, sycl::read_write_host_task);
        group.host_task([=] {
          for (int& value : on_host) {
            value += 100;
          }
        });
      });
    }
  }
  BOOST_TEST(data == counting(1000, 2220));
}

BOOST_AUTO_TEST_CASE(a_host_accessor_holds_up_only_what_overlaps_it) {
  auto data = counting(128);
  {
    sycl::buffer whole(data);
    sycl::buffer low(whole, sycl::id(0), sycl::range(64));
    sycl::buffer high(whole, sycl::id(64), sycl::range(64));
    const sycl::host_accessor held(low);
    add(q, high, 1000).wait();
    add(q, whole, 1);
    for (int& value : held) {
      value += 1000;
    }
  }
  BOOST_TEST(data == counting(128, 1001));
}

BOOST_AUTO_TEST_CASE(the_way_a_buffer_was_made_decides_what_is_written_back) {
  const auto run = [&](sycl::buffer<int> values, auto configure) {
    configure(values);
    add(q, values, 5);
    BOOST_TEST(contents(values) == counting(4, 5));
  };
  auto data = counting(4);
  const auto keep = [](auto&) {};
  run({std::as_const(data).data(), 4}, keep);
  run({data.begin(), data.end()}, keep);
  run(data, [](auto& values) { values.set_write_back(false); });
  run(data, [](auto& values) { values.set_final_data(); });
  std::list<int> listed;
  run(data, [&](auto& values) { values.set_final_data(std::back_inserter(listed)); });
  BOOST_TEST(data == counting(4));
  BOOST_TEST(std::vector(listed.begin(), listed.end()) == counting(4, 5));

  for (const bool is_forced : {false, true}) {
    std::vector<int> copy(4);
    {
      sycl::buffer unwritten(data);
      unwritten.set_final_data(copy.data());
      if (is_forced) {
        unwritten.set_write_back();
      }
    }
    BOOST_TEST((copy == data) == is_forced);
  }

  const std::shared_ptr<int[]> shared(new int[4]{0, 1, 2, 3});
  run({shared, 4}, keep);
  BOOST_TEST(shared[3] == 8);
  BOOST_TEST(shared.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_ranged_accessor_keeps_what_lies_outside_it) {
  auto data = counting(24);
  sycl::buffer grid(data.data(), sycl::range(2, 3, 4));
  q.submit([&](sycl::handler& group) {
    const sycl::accessor box(grid, group, sycl::range(2, 1, 2), sycl::id(0, 1, 1), sycl::write_only,
                             sycl::no_init);
    group.single_task([=] {
      std::iota(box.rbegin(), box.rend(), 100);
      box[1][0][1] = -1;
    });
  });
  auto expected = counting(24);
  expected[5] = 103, expected[6] = 102, expected[17] = 101, expected[18] = -1;
  BOOST_TEST(contents(grid) == expected);
}

BOOST_AUTO_TEST_CASE(copies_and_fills_follow_the_shapes_of_their_accessors) {
  auto data = counting(12);
  sycl::buffer from(data.data(), sycl::range(3, 4));
  sycl::buffer<int, 2> to(sycl::range(3, 3));
  std::vector<int> column(3);
  q.fill(sycl::accessor(to, sycl::write_only), 9);
  q.copy(sycl::accessor(from, sycl::range(2, 3), sycl::id(1, 1), sycl::read_only),
         sycl::accessor(to, sycl::range(3, 2), sycl::id(0, 1)));
  q.copy(sycl::accessor(to, sycl::range(3, 1), sycl::id(0, 2)), column.data()).wait();
  BOOST_TEST(contents(to) == (std::vector{9, 5, 6, 9, 7, 9, 9, 10, 11}));
  BOOST_TEST(column == (std::vector{6, 9, 11}));

  q.copy(column.data(), sycl::accessor(from, sycl::range(3, 1), sycl::write_only));
  q.update_host(sycl::accessor(from, sycl::read_only)).wait();
  BOOST_TEST(data == (std::vector{6, 1, 2, 3, 9, 5, 6, 7, 11, 9, 10, 11}));
}

BOOST_AUTO_TEST_CASE(a_reinterpreted_buffer_shares_its_contents) {
  sycl::buffer<std::uint64_t> wide(2);
  q.fill(sycl::accessor(wide), 0x0000000200000001);
  auto narrow = wide.reinterpret<int>();
  add(q, narrow, 1);
  BOOST_TEST(wide.get_host_access()[1] == 0x0000000300000002U);
  CHECK_FAILS(invalid, wide.reinterpret<int>(sycl::range(3)));
}

BOOST_AUTO_TEST_CASE(placeholders_and_the_older_spellings_work) {
  using mode = sycl::access::mode;
  int total = 0;
  const auto terms = counting(10);
  {
    sycl::buffer sum(&total, sycl::range(1));
    const sycl::accessor<int, 0> placeholder(sum);
    q.submit([&](sycl::handler& group) {
      sycl::buffer<const int> declared_inside(terms);
      auto constants = declared_inside.get_access<mode::read, sycl::target::constant_buffer>(group);
      auto counter = sum.get_access<mode::atomic>(group);
      group.parallel_for(10, [=](sycl::id<1> i) { counter[0].fetch_add(constants[i]); });
    });
    const auto twice = [=] { placeholder = 2 * placeholder; };
    CHECK_FAILS(kernel_argument, q.single_task(twice));
    q.submit([&](sycl::handler& group) {
      group.single_task(twice);
      group.require(placeholder);
    });
    BOOST_TEST(sum.get_access<mode::read>()[0] == 90);
  }
  BOOST_TEST(total == 90);
}

BOOST_AUTO_TEST_CASE(the_program_may_change_memory_that_a_mutex_guards) {
  std::mutex guard;
  auto data = counting(4);
  sycl::buffer values(data, sycl::property_list{sycl::property::buffer::use_mutex(guard)});
  add(q, values, 1).wait();
  {
    const std::lock_guard lock(guard);
    BOOST_TEST(data == counting(4, 1));
    add(q, values, 1);
    data[0] = 50;
  }
  BOOST_TEST(contents(values) == (std::vector{51, 3, 4, 5}));
}

BOOST_AUTO_TEST_CASE(an_empty_buffer_and_an_unwaited_one_are_harmless) {
  sycl::buffer<int> empty(sycl::range(0));
  add(q, empty, 1).wait();
  BOOST_TEST(contents(empty).empty());
  sycl::buffer<int> dropped(100000);
  q.fill(sycl::accessor(dropped), 0);
  add(q, dropped, 1);
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  sycl::buffer<int, 2> grid(sycl::range(4, 64));
  using part = sycl::buffer<int, 2>;
  CHECK_FAILS(invalid, part(grid, {0, 0}, {2, 32}));
  CHECK_FAILS(invalid, part(grid, {3, 0}, {2, 64}));
  CHECK_FAILS(invalid, grid.get_host_access(sycl::range(1, 1), sycl::id(4, 0)));
  CHECK_FAILS(invalid, grid.get_host_access(sycl::read_only, sycl::no_init));
  part misaligned(grid, {0, 1}, {1, 8});
  CHECK_FAILS(invalid, part(misaligned, {0, 0}, {1, 1}));
  CHECK_FAILS(invalid, q.fill(sycl::accessor(misaligned), 0));
  CHECK_FAILS(memory_allocation, part(sycl::range(SIZE_MAX / 2, 4)));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(a_pointer_and_a_count_deduce_a_buffer_of_one_dimension) {
  int value = 4;
  sycl::buffer counted(&value, 1);
  static_assert(std::is_same_v<decltype(counted), sycl::buffer<int, 1>>);
  static_assert(std::is_same_v<decltype(sycl::buffer{&value, {1}}), sycl::buffer<int, 1>>);
  BOOST_TEST(sycl::host_accessor(counted)[0] == 4);
}
