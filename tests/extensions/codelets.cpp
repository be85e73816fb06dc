// Linking codelets into kernels.
#include "device_fixture.hpp"
#include "support/scratch_folder.hpp"

#include <thread>

struct pair_of_ints {
  int first;
  int second;
};

extern "C" SYCL_EXTERNAL int second_of(const int* values);
SYCL_EXTERNAL int slot(int x); // Only codelets define it.
SYCL_EXTERNAL int replaceable(int x) { return x + 1; }
SYCL_EXTERNAL int tripled(int x) { return 3 * x; }
SYCL_EXTERNAL int through_program(int x) { return slot(x) + 1000; }
SYCL_EXTERNAL sycl::int4 spread(pair_of_ints pair, sycl::int4 weights);
SYCL_EXTERNAL void count_in_group(sycl::nd_item<1> item, int* local, int* total);

namespace {

using kiln::codelet;

struct codelet_fixture : device_fixture {
  template <typename... Codelets>
  int slot_of(int x, const Codelets&... codelets) {
    queue.single_task(kiln::link([x, out = cells] { *out = slot(x); }, codelets...));
    return cell();
  }

  template <typename... Codelets>
  std::string refusal(const Codelets&... codelets) {
    return message_of(sycl::errc::build, [&] { slot_of(1, codelets...); });
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_codelet, codelet_fixture)

BOOST_AUTO_TEST_CASE(binds_for_one_launch_alone) {
  const auto kernel = [out = cells] { *out = replaceable(10); };
  queue.single_task(
      kiln::link(kernel, codelet::from_source("int replaceable(int x) { return -x; }")));
  BOOST_TEST(cell() == -10);
  queue.single_task(kernel);
  BOOST_TEST(cell() == 11);
}

BOOST_AUTO_TEST_CASE(takes_definitions_and_maths_without_includes) {
  const auto code = codelet::from_source("int slot(int x) { return N * int(sycl::pown(float(x), 2) "
                                         "+ sqrt(16.0f) + std::fabs(-1.f)); }",
                                         kiln::codelet_options{}.define("N", "2"));
  BOOST_TEST(slot_of(3, code) == 28);
}

BOOST_AUTO_TEST_CASE(calls_other_codelets_and_the_program) {
  const auto outer = codelet::from_source(
      "int inner(int); int tripled(int); int slot(int x) { return tripled(inner(x)); }");
  const auto inner = codelet::from_source("int inner(int x) { return x + 2; }");
  BOOST_TEST(slot_of(5, outer, inner) == 21);
  queue.single_task(
      kiln::link([out = cells] { *out = through_program(5); }, std::vector{inner, outer}));
  BOOST_TEST(cell() == 1021);
}

BOOST_AUTO_TEST_CASE(can_be_a_function_of_the_program) {
  const auto compiled = kiln::statistics().codelets_compiled;
  BOOST_TEST(slot_of(7, codelet::from_function<slot, tripled>()) == 21);
  BOOST_TEST(slot_of(7, codelet::from_function<slot, replaceable>()) == 8);
  BOOST_TEST(kiln::statistics().codelets_compiled == compiled);
}

BOOST_AUTO_TEST_CASE(passes_structs_and_vectors) {
  const auto code = codelet::from_source(R"(
    struct pair_of_ints { int first, second; };
    sycl::int4 spread(pair_of_ints p, sycl::int4 weights) { return weights * p.first + p.second; })");
  queue.single_task(kiln::link([out = cells] { *out = spread({2, 1}, {1, 2, 3, 4}).w(); }, code));
  BOOST_TEST(cell() == 9);
}

BOOST_AUTO_TEST_CASE(with_c_linkage_may_differ_in_what_is_const) {
  const auto code = kiln::codelet::from_source(
      R"(extern "C" int second_of(int* values) { return values[1] + 5; })");
  queue.single_task(kiln::link([out = cells] { *out = second_of(out); }, code));
  BOOST_TEST(cell() == 5);
}

BOOST_AUTO_TEST_CASE(uses_barriers_and_atomics) {
  const auto code = codelet::from_source(R"(
    void count_in_group(sycl::nd_item<1> item, int* local, int* total) {
      local[item.get_local_id(0)] = item.get_local_id(0);
      sycl::group_barrier(item.get_group());
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) +=
          local[15 - item.get_local_id(0)];
    })");
  queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> local(16, group);
    const auto kernel = [local, out = cells](sycl::nd_item<1> item) {
      count_in_group(item, &local[0], out);
    };
    group.parallel_for(sycl::nd_range<1>(64, 16), kiln::link(kernel, code));
  });
  BOOST_TEST(cell() == 4 * 120);
}

BOOST_AUTO_TEST_CASE(works_in_a_reduction) {
  const auto kernel = [](sycl::id<1> i, auto& sum) { sum += slot(static_cast<int>(i)); };
  queue.parallel_for(sycl::range(1000), sycl::reduction(cells, sycl::plus<>()),
                     kiln::link(kernel, codelet::from_function<slot, tripled>()));
  BOOST_TEST(cell() == 3 * 499'500);
}

BOOST_AUTO_TEST_CASE(is_saved_and_loaded) {
  const kiln_test::scratch_folder scratch;
  codelet::from_source("int slot(int x) { return x * x; }").save(scratch / "text.kcl");
  codelet::from_function<slot, tripled>().save(scratch / "function.kcl");
  BOOST_TEST(slot_of(9, codelet::from_file(scratch / "text.kcl")) == 81);
  BOOST_TEST(slot_of(9, codelet::from_file(scratch / "function.kcl")) == 27);
  check_contains(message_of(sycl::errc::invalid, [&] { codelet::from_file(scratch / "none.kcl"); }),
                 "none.kcl': No such file");
}

BOOST_AUTO_TEST_CASE(in_format_version_1_still_opens) {
  BOOST_TEST(slot_of(4, codelet::from_file(KILN_STORED_FILES "/version1.kcl")) == 42);
}

BOOST_AUTO_TEST_CASE(differs_between_threads_that_share_a_kernel) {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) {
    threads.emplace_back([this, index] {
      const auto code =
          codelet::from_source("int slot(int x) { return x + K; }",
                               kiln::codelet_options{}.define("K", std::to_string(index % 2)));
      for (int x = 0; x < 20; ++x) {
        queue.single_task(kiln::link([x, out = cells + index] { *out += slot(x); }, code));
      }
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  for (int index = 0; index < 4; ++index) {
    BOOST_TEST(cell(index) == 190 + 20 * (index % 2));
  }
}

BOOST_AUTO_TEST_CASE(that_is_precompiled_costs_its_launch_nothing) {
  const int number = fresh_number();
  const auto kernel =
      kiln::link([out = cells](sycl::id<1> i) { out[i] = slot(0); },
                 codelet::from_source("int slot(int) { return " + std::to_string(number) + "; }"));
  const auto before = kiln::statistics();
  kiln::precompile(queue, sycl::range(size), kernel).wait_and_throw();
  BOOST_TEST(kiln::statistics().kernels_compiled == before.kernels_compiled + 1);
  queue.parallel_for(size, kernel);
  BOOST_TEST(kiln::statistics().kernels_compiled == before.kernels_compiled + 1);
  BOOST_TEST(cell(size - 1) == number);
}

BOOST_AUTO_TEST_CASE(that_does_not_fit_is_refused_and_the_queue_goes_on) {
  const auto named = [](const char* name, const char* text) {
    return codelet::from_source(text, kiln::codelet_options{}.name(name));
  };
  const auto good = named("good", "int slot(int x) { return x; }");
  check_contains(refusal(), "it calls 'slot(int)', which nothing defines");
  check_contains(refusal(named("a", "long slot(int x) { return x; }")),
                 "it calls 'int slot(int)', but the codelet 'a' defines 'long slot(int)'");
  check_contains(refusal(named("b", "int slot(float x) { return x; }")),
                 "defines 'int slot(float)'");
  check_contains(refusal(named("c", "extern \"C\" int slot(int x) { return x; }")),
                 "defines 'extern \"C\" int slot(int)'");
  check_contains(refusal(good, named("other", "int slot(int) { return 0; }")),
                 "'int slot(int)' is defined twice, by the codelets 'good' and 'other'");
  check_contains(refusal(named("d", R"(
      template <int N> int f(int x) { if constexpr (N == 0) return x; else return f<N - 1>(f<N - 1>(x)); }
      int slot(int x) { return f<60>(x); })")),
                 "more than 4000000 instructions");
  BOOST_TEST(slot_of(6, good) == 6);
}

BOOST_AUTO_TEST_CASE(follows_a_header_that_changes_or_is_shadowed) {
  const kiln_test::scratch_folder first;
  const kiln_test::scratch_folder second;
  const auto compile = [&] {
    return codelet::from_source(
        "#include <value.h>\nint slot(int) { return VALUE; }",
        kiln::codelet_options{}.include_directory(first.path()).include_directory(second.path()));
  };
  second.write("value.h", "#define VALUE 1");
  BOOST_TEST(slot_of(0, compile()) == 1);
  const auto compiled = kiln::statistics().codelets_compiled;
  BOOST_TEST(slot_of(0, compile()) == 1);
  BOOST_TEST(kiln::statistics().codelets_compiled == compiled);
  second.write("value.h", "#define VALUE 2");
  BOOST_TEST(slot_of(0, compile()) == 2);
  first.write("value.h", "#define VALUE 3");
  BOOST_TEST(slot_of(0, compile()) == 3);
}

BOOST_AUTO_TEST_SUITE_END()
