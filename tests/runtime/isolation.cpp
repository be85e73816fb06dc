// A kernel's results depend neither on its caller's modes nor on what ran before it.
#undef NDEBUG
#include "runtime/fixture.hpp"

#include <cassert>
#include <cfenv>
#include <cmath>
#include <pmmintrin.h>

namespace {

/// Rounds upwards, flushes subnormal numbers and traps all but inexact results, while it lives.
class unusual_modes {
public:
  unusual_modes() {
    std::fegetenv(&before_);
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW);
  }
  ~unusual_modes() { std::fesetenv(&before_); }

  static bool are_set() {
    return std::fegetround() == FE_UPWARD && _MM_GET_FLUSH_ZERO_MODE() == _MM_FLUSH_ZERO_ON &&
           (fegetexcept() & FE_INVALID) != 0;
  }

private:
  std::fenv_t before_{};
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(isolation, with_queue)

BOOST_AUTO_TEST_CASE(the_callers_modes_reach_neither_a_kernel_nor_its_compiler) {
  constexpr std::size_t results = 5;
  const std::vector<float> inputs{2.25F, 1e-40F, 3, 0};
  auto* in = allocate<float>(inputs.size());
  q.copy(inputs.data(), in, inputs.size()).wait();
  for (const std::size_t count : {1, 1, 1 << 20}) {
    auto* out = allocate<float>(results * count);
    bool kept_modes = false;
    {
      const unusual_modes modes;
      sycl::queue fresh;
      fresh
          .parallel_for(count,
                        [=](std::size_t i) {
                          float* own = out + results * i;
                          own[0] = sycl::rint(in[0]);
                          own[1] = in[1] * in[2];
                          own[2] = in[2] + in[1];
                          own[3] = in[2] / in[3];
                          const int divisor = static_cast<int>(i % 3);
                          const int quotient = divisor != 0 ? 6 / divisor : 0;
                          own[4] = static_cast<float>(quotient);
                        })
          .wait();
      kept_modes = unusual_modes::are_set();
    }
    BOOST_TEST(kept_modes);
    std::vector<float> expected;
    for (std::size_t i = 0; i < count; ++i) {
      expected.insert(expected.end(),
                      {2, inputs[1] * 3, 3, INFINITY, std::array{0.F, 6.F, 3.F}[i % 3]});
    }
    BOOST_CHECK(read(out, results * count) == expected);
  }
}

BOOST_AUTO_TEST_CASE(a_failed_reduction_changes_none_that_is_queued_behind_it) {
  constexpr std::size_t count = 1 << 18;
  auto* sums = allocate<std::uint64_t>(2);
  const auto add_to = [](std::uint64_t* sum) { return sycl::reduction(sum, sycl::plus<>()); };
  for (std::uint64_t round = 1; round <= 3; ++round) {
    // Both reductions are submitted before either runs.
    std::mutex closed;
    closed.lock();
    in_order.submit([&](sycl::handler& group) {
      group.host_task([&] { const std::lock_guard wait(closed); });
    });
    in_order.parallel_for(sycl::range(count), add_to(sums), [](sycl::id<1> i, auto& sum) {
      assert(i != 0);
      sum += 7;
    });
    in_order.parallel_for(sycl::range(count), add_to(sums + 1),
                          [](sycl::id<1>, auto& sum) { sum += 1; });
    closed.unlock();
    in_order.wait_and_throw();
    BOOST_TEST(std::exchange(errors, {}).size() == 1U);
    BOOST_TEST(read(sums + 1)[0] == round * count);
  }
}

BOOST_AUTO_TEST_CASE(large_private_arrays_run_or_are_refused) {
  constexpr int count = 8192;
  constexpr int size = 16384;
  int* values = allocate<int>(count);
  const auto body = [=](std::size_t i) {
    int table[size];
    for (int k = 0; k <= values[i]; ++k) {
      table[k] = 3 * k;
    }
    values[i] = table[values[i] / 2];
  };
  const auto run = [&](auto launch) {
    q.fill(values, 10, count).wait();
    launch().wait_and_throw();
    BOOST_CHECK(read(values, count) == std::vector<int>(count, 15));
  };
  run([&] { return q.parallel_for(count, [=](sycl::id<1> i) { body(i); }); });
  for (const std::size_t items : {8, 256}) {
    try {
      run([&] {
        return q.parallel_for(sycl::nd_range<1>(count, items),
                              [=](sycl::nd_item<1> item) { body(item.get_global_id(0)); });
      });
    } catch (const sycl::exception& refusal) {
      BOOST_TEST(items == 256U);
      BOOST_TEST(std::string(refusal.what()).find("bytes of private memory") != std::string::npos);
    }
  }
}

BOOST_AUTO_TEST_CASE(many_values_across_a_barrier_run_or_are_refused) {
  constexpr std::size_t kept = 40;
  const std::size_t items = q.get_device().get_info<sycl::info::device::max_work_group_size>();
  auto* values = allocate<sycl::long8>(kept * items);
  q.fill(values, sycl::long8(1), kept * items).wait();
  const auto code = error_of([&] {
    q.parallel_for(sycl::nd_range<1>(items, items), [=](sycl::nd_item<1> item) {
       const std::size_t i = item.get_global_id(0);
       sycl::long8 own[kept];
#pragma unroll
       for (std::size_t k = 0; k < kept; ++k) {
         own[k] = values[k * items + i];
       }
       sycl::group_barrier(item.get_group());
#pragma unroll
       for (std::size_t k = 0; k < kept; ++k) {
         values[k * items + items - 1 - i] = own[k] + 1;
       }
     }).wait();
  });
  BOOST_TEST((code == sycl::errc::success || code == sycl::errc::memory_allocation));
  BOOST_TEST(read(values + kept * items - 1)[0][7] == (code == sycl::errc::success ? 2 : 1));
}

BOOST_AUTO_TEST_CASE(a_buffer_over_shared_memory_sees_what_the_host_and_kernels_last_wrote) {
  constexpr std::size_t count = 1 << 16;
  int* shared = allocate<int>(count, sycl::usm::alloc::shared);
  q.fill(shared, 1, count).wait();
  std::fill_n(shared, count / 2, 5);
  {
    sycl::buffer values(shared, sycl::range(count));
    q.submit([&](sycl::handler& group) {
      group.parallel_for(count,
                         [all = sycl::accessor(values, group)](std::size_t i) { all[i] += 100; });
    });
  }
  std::vector<int> expected(count, 101);
  std::fill_n(expected.begin(), count / 2, 105);
  BOOST_CHECK(std::equal(expected.begin(), expected.end(), shared));
  BOOST_CHECK(read(shared, count) == expected);
}

BOOST_AUTO_TEST_SUITE_END()
