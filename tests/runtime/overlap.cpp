// On `host`, an out-of-order queue runs kernels side by side where each leaves processors idle.
#include "runtime/fixture.hpp"

namespace {

using flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;

boost::test_tools::assertion_result is_host_with_processors(boost::unit_test::test_unit_id) {
  const sycl::device device;
  return device.get_backend() == sycl::backend::ext_kiln_host &&
         device.get_info<sycl::info::device::max_compute_units>() > 1;
}

/// Stores 1 in `result` once `signal` is set, or gives up after many seconds. Each `Name` is a
/// kernel that has never run, and so may be long.
template <int Name>
struct await_signal {
  int* signal;
  int* result;
  void operator()() const {
    for (std::uint64_t tries = 0; tries < 50'000'000'000 && *result == 0; ++tries) {
      *result = flag(*signal).load();
    }
  }
};

struct send_signal {
  int* signal;
  void operator()() const { flag(*signal).store(1); }
};

/// Takes about a millisecond, and stores a function of `*from` that shows every earlier step.
struct slow_step {
  const unsigned* from;
  unsigned* to;
  void operator()() const {
    unsigned state = *from;
    for (int i = 0; i < 500'000; ++i) {
      state = (state ^ state >> 7) * 5 + 1;
    }
    *to = state;
  }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(overlap, with_queue,
                         *boost::unit_test::precondition(is_host_with_processors))

BOOST_AUTO_TEST_CASE(a_kernel_runs_while_an_independent_one_does) {
  int* cells = allocate<int>(2);
  q.single_task(await_signal<0>{cells, cells + 1});
  q.single_task(send_signal{cells});
  q.wait();
  BOOST_TEST(read(cells, 2) == (std::vector{1, 1}));
}

BOOST_AUTO_TEST_CASE(what_waits_for_a_running_kernel_holds_up_nothing_else) {
  int* cells = allocate<int>(4);
  const sycl::event first = q.single_task(await_signal<1>{cells, cells + 1});
  const sycl::event copied = q.copy(cells + 1, cells + 2, 1, first);
  q.single_task(copied, [=] { cells[3] = cells[2] + 1; });
  q.single_task(send_signal{cells});
  q.wait();
  BOOST_TEST(read(cells, 4) == (std::vector{1, 1, 1, 2}));
}

BOOST_AUTO_TEST_CASE(chains_keep_their_order_and_a_reduction_follows_them) {
  constexpr int chains = 5;
  constexpr int steps = 70;
  auto* states = allocate<unsigned>(chains + 1);
  std::vector<sycl::event> last(chains);
  unsigned expected = 0;
  for (int step = 0; step < steps; ++step) {
    slow_step{&expected, &expected}();
    for (int chain = 0; chain < chains; ++chain) {
      last[chain] = q.single_task(last[chain], slow_step{states + chain, states + chain});
    }
  }
  q.parallel_for(sycl::range(chains), last, sycl::reduction(states + chains, sycl::plus<>()),
                 [=](sycl::id<1> i, auto& sum) { sum += states[i]; })
      .wait();
  BOOST_TEST(read(states + chains).front() == chains * expected);
}

BOOST_AUTO_TEST_CASE(kernels_that_overlap_are_timed_apart) {
  using namespace sycl::info::event_profiling;
  int* cells = allocate<int>(2);
  sycl::queue timed(sycl::property::queue::enable_profiling{});
  const sycl::event waiting = timed.single_task(await_signal<2>{cells, cells + 1});
  const sycl::event sending = timed.single_task(send_signal{cells});
  BOOST_TEST(sending.get_profiling_info<command_start>() <=
             waiting.get_profiling_info<command_end>());
  BOOST_TEST(waiting.get_profiling_info<command_start>() <
             waiting.get_profiling_info<command_end>());
  timed.wait();
  BOOST_TEST(read(cells, 2) == (std::vector{1, 1}));
}

BOOST_AUTO_TEST_SUITE_END()
