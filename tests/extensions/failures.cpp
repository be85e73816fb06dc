// A kernel that fails while it runs says where and why, and harms nothing.
#include "device_fixture.hpp"

#include <cassert>

SYCL_EXTERNAL int checked_in_codelet(int x);

namespace {

int positive(int x) {
  assert(x > 0);
  return x;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(a_failure, device_fixture)

BOOST_AUTO_TEST_CASE(names_the_kernel_the_work_item_and_the_stack) {
  queue.parallel_for<class checked>(sycl::range(4, 8), [out = cells](sycl::item<2> item) {
    out[item.get_linear_id()] = positive(item[0] == 2 && item[1] == 5 ? 0 : 1);
  });
  const std::string message = failure();
  check_contains(message,
                 "kernel 'checked' failed in work-item (2, 5): assertion 'x > 0' failed at ");
  check_contains(message, "failures.cpp:11, in int (anonymous namespace)::positive(int)");
  check_contains(message, "\n  in (anonymous namespace)::positive at ");
  check_contains(message, "failures.cpp:21");
}

BOOST_AUTO_TEST_CASE(of_a_million_work_items_is_one_report_and_the_next_kernel_runs) {
  const auto launch = [&](int x) {
    queue.parallel_for(1'000'000, [x, out = cells](sycl::id<1> i) {
      if (positive(x) == static_cast<int>(i)) {
        *out = x;
      }
    });
  };
  launch(0);
  check_contains(failure(), "'x > 0'");
  launch(3);
  BOOST_TEST(cell() == 3);
  BOOST_TEST(failures.empty());
}

BOOST_AUTO_TEST_CASE(ends_a_codelet_whose_missing_return_clang_does_not_report) {
  for (const char* text : {"# 1 \"library.h\" 3\n" // As a system header is.
                           "int checked_in_codelet(int x) { if (x == 1) return 7; }",
                           "#pragma clang diagnostic ignored \"-Wreturn-type\"\n"
                           "int checked_in_codelet(int x) { if (x == 1) return 7; }",
                           "enum class kind { one = 1 };"
                           "int checked_in_codelet(int x) {"
                           "  switch (kind(x)) { case kind::one: return 7; } }"}) {
    const auto kernel = kiln::link([out = cells] { *out = checked_in_codelet(*out); },
                                   kiln::codelet::from_source(text));
    queue.fill(cells, 1, 1);
    queue.single_task(kernel);
    BOOST_TEST(cell() == 7);
    queue.single_task(kernel);
    check_contains(failure(), "reached a trap");
  }
}

BOOST_AUTO_TEST_CASE(of_each_kind_has_its_own_words) {
  const std::pair<int, const char*> kinds[] = {
      {0, "called abort"},
      {1, "threw std::domain_error: no such phase"},
      {2, "threw int"},
      {3, "threw std::out_of_range: array::at: __n (which is 3) >= _Nm (which is 2)"},
      {4, "assertion '__n < this->size()' failed"},
      {5, "threw std::bad_optional_access"},
      {6, "reached a trap"}};
  for (const auto& [kind, words] : kinds) {
    queue.single_task([kind, out = cells] {
      const std::array<int, 2> pair{1, 2};
      switch (kind) {
      case 0:
        std::abort();
      case 1:
        throw std::domain_error("no such phase");
      case 2:
        throw 2;
      case 3:
        *out = pair.at(kind);
        break;
      case 4:
        *out = pair[kind];
        break;
      case 5:
        *out = std::optional<int>().value();
        break;
      default:
        __builtin_trap();
      }
    });
    check_contains(failure(), words);
  }
}

BOOST_AUTO_TEST_CASE(leaves_no_group_at_a_barrier) {
  const auto launch = [&](int bad_round) {
    queue.submit([&](sycl::handler& group) {
      const sycl::local_accessor<int> ring(32, group);
      group.parallel_for(sycl::nd_range<1>(size, 32), [=, out = cells](sycl::nd_item<1> item) {
        const std::size_t me = item.get_local_id(0);
        int value = static_cast<int>(me);
        for (int round = 0; round < 5; ++round) {
          assert(round != bad_round || item.get_global_id(0) != 37);
          ring[me] = value;
          sycl::group_barrier(item.get_group());
          value = ring[(me + 1) % 32];
          sycl::group_barrier(item.get_group());
        }
        out[item.get_global_id(0)] = value;
      });
    });
  };
  launch(2);
  check_contains(failure(), "work-item (37)");
  launch(-1);
  BOOST_TEST(cell(37) == 10);
  BOOST_TEST(failures.empty());
}

BOOST_AUTO_TEST_CASE(in_a_codelet_has_a_stack_through_it) {
  const auto code =
      kiln::codelet::from_source("static int inner(int x) { assert(x); return x; }\nint "
                                 "checked_in_codelet(int x) { return inner(x); }",
                                 kiln::codelet_options{}.name("user.cpp").flag("-g"));
  queue.single_task(kiln::link([out = cells] { *out = checked_in_codelet(*out); }, code));
  check_contains(failure(),
                 "\n  in inner at user.cpp:1\n  in checked_in_codelet at user.cpp:2\n  in ");
}

BOOST_AUTO_TEST_SUITE_END()
