// Unified shared memory: its kinds, its operations and its queries.
#include "runtime/fixture.hpp"

#include <future>
#include <thread>

using sycl::usm::alloc;

namespace {

constexpr std::array kinds{alloc::device, alloc::host, alloc::shared};

struct add_index {
  int* values;
  void operator()(sycl::id<1> i) const { values[i] += i; }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(usm, with_queue)

BOOST_AUTO_TEST_CASE(data_survives_a_copy_between_any_two_kinds) {
  constexpr std::size_t count = 300001;
  const auto zeros = std::vector<int>(count);
  for (const alloc from : kinds) {
    for (const alloc to : kinds) {
      int* source = allocate<int>(count, from);
      int* target = allocate<int>(count + 1, to);
      in_order.copy(zeros.data(), source, count);
      in_order.parallel_for(count, add_index{source});
      in_order.copy(source, target + 1, count).wait();
      BOOST_CHECK(read(target + 1, count) == counting(count));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_fill_takes_a_pattern_of_any_size_and_alignment) {
  const auto check = [&](alloc kind, auto pattern, std::size_t count) {
    const std::size_t bytes = count * sizeof pattern;
    char* memory = allocate<char>(bytes + 2, kind);
    std::iota(pattern.begin(), pattern.end(), 1);
    q.fill(memory + 1, pattern, count).wait();
    std::vector<char> expected(bytes + 2);
    for (std::size_t i = 0; i < bytes; ++i) {
      expected[i + 1] = pattern[i % sizeof pattern];
    }
    BOOST_CHECK(read(memory, bytes + 2) == expected);
  };
  for (const alloc kind : kinds) {
    check(kind, std::array<char, 1>(), 77);
    check(kind, std::array<char, 3>(), 200003);
    check(kind, std::array<char, 8>(), 1000);
    check(kind, std::array<char, 5000>(), 3);
    check(kind, std::array<char, 4>(), 0);
  }
}

BOOST_AUTO_TEST_CASE(the_host_and_kernels_take_turns_on_host_and_shared_memory) {
  constexpr int count = 1 << 20;
  for (const alloc kind : {alloc::host, alloc::shared}) {
    int* values = sycl::malloc<int>(count, q, kind);
    allocations.push_back(values);
    std::fill_n(values, count, 5);
    for (int round = 1; round <= 3; ++round) {
      q.parallel_for(count, add_index{values}).wait();
      BOOST_TEST(values[count - 1] == 5 + round * (count - 1));
      std::thread([&] { ++values[count / 2]; }).join();
    }
    int wrong = 0;
    for (int i = 0; i < count; ++i) {
      wrong += values[i] != 5 + 3 * i + (i == count / 2 ? 3 : 0);
    }
    BOOST_TEST(wrong == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_follows_pointers_that_are_stored_in_shared_memory) {
  struct node {
    node* next;
    int value;
  };
  node* head = nullptr;
  for (int i = 1; i <= 20; ++i) {
    head = new (allocate<node>(1, alloc::shared)) node{head, i};
  }
  in_order.single_task([=] {
    for (const node* rest = head->next; rest != nullptr; rest = rest->next) {
      head->value += rest->value;
    }
  });
  in_order.submit([&](sycl::handler& group) { group.host_task([=] { head->value *= 2; }); }).wait();
  BOOST_TEST(head->value == 420);
}

BOOST_AUTO_TEST_CASE(allocations_are_aligned_known_and_refused_as_specified) {
  const sycl::context owner = q.get_context();
  for (const alloc kind : kinds) {
    auto* memory = sycl::aligned_alloc<char>(1 << 16, 100, q, kind);
    BOOST_TEST(reinterpret_cast<std::uintptr_t>(memory) % (1 << 16) == 0U);
    BOOST_CHECK(sycl::get_pointer_type(memory + 99, owner) == kind);
    BOOST_CHECK(sycl::get_pointer_type(memory + 100, owner) == alloc::unknown);
    BOOST_CHECK(sycl::get_pointer_type(memory, sycl::context()) == alloc::unknown);
    BOOST_CHECK(sycl::get_pointer_device(memory, owner) == q.get_device());
    CHECK_FAILS(invalid, q.memset(memory + 1, 0, 100));
    CHECK_FAILS(invalid, sycl::free(memory + 1, q));
    sycl::free(memory, q);
    CHECK_FAILS(invalid, sycl::get_pointer_device(memory, owner));

    BOOST_TEST(!sycl::aligned_alloc(48, 100, q, kind));
    BOOST_TEST(!sycl::malloc(std::size_t{1} << 60, q, kind));
    BOOST_TEST(!sycl::malloc<double>(SIZE_MAX / 4, q, kind));
  }
  CHECK_FAILS(invalid, q.memcpy(nullptr, &owner, 1));
}

BOOST_AUTO_TEST_CASE(memory_outlives_the_queue_that_allocated_it) {
  int* values = nullptr;
  {
    sycl::queue first;
    values = sycl::malloc_device<int>(100, first);
    first.fill(values, 7, 100).wait();
  }
  allocations.push_back(values);
  q.parallel_for(100, add_index{values}).wait();
  BOOST_TEST(read(values, 100) == counting(100, 7));
}

BOOST_AUTO_TEST_CASE(freeing_waits_for_the_kernels_and_copies_that_were_given_the_memory) {
  constexpr int count = 1 << 20;
  constexpr int rounds = 20;
  int* values = sycl::malloc_device<int>(count, in_order);
  int* last = allocate<int>(1, alloc::host);
  in_order.memset(values, 0, count * sizeof(int));
  for (int round = 0; round < rounds; ++round) {
    in_order.parallel_for(count, add_index{values});
  }
  in_order.copy(values + count - 1, last, 1);
  sycl::free(values, in_order);
  BOOST_TEST(*last == rounds * (count - 1));

  values = sycl::malloc_device<int>(count, in_order);
  in_order.parallel_for(count, [=](int i) {
    values[i] = i;
    if (i == count - 1) {
      *last = -1;
    }
  });
  sycl::free(values, in_order);
  BOOST_TEST(*last == -1);
}

BOOST_AUTO_TEST_CASE(freeing_does_not_wait_for_a_command_that_the_caller_holds_back) {
  int* unused = sycl::malloc_device<int>(1, q);
  int* result = allocate<int>(1);
  std::promise<void> gate;
  in_order.submit([&](sycl::handler& group) {
    group.host_task([opened = gate.get_future().share()] { opened.wait(); });
  });
  in_order.single_task([=] { *result = unused != nullptr ? 1 : 2; });
  sycl::free(unused, q);
  gate.set_value();
  in_order.wait();
  BOOST_TEST(read(result)[0] == 1);
}

BOOST_AUTO_TEST_CASE(a_vector_can_live_in_shared_memory) {
  using allocator = sycl::usm_allocator<int, alloc::shared>;
  std::vector<int, allocator> values(100, 3, allocator(q));
  values.resize(200, 3);
  q.parallel_for(values.size(), add_index{values.data()}).wait();
  BOOST_TEST(std::vector(values.begin(), values.end()) == counting(200, 3));
  CHECK_FAILS(memory_allocation, allocator(q).allocate(SIZE_MAX / 8));
}

BOOST_AUTO_TEST_SUITE_END()
