// The host device shares the process's TBB, keeps to its processors, and sleeps when it is idle.
#include <sycl/sycl.hpp>

#include <boost/test/unit_test.hpp>
#include <oneapi/tbb/parallel_for.h>

#include <filesystem>
#include <fstream>
#include <sched.h>
#include <thread>

namespace {

unsigned allowed_processors() {
  cpu_set_t allowed;
  sched_getaffinity(0, sizeof allowed, &allowed);
  return CPU_COUNT(&allowed);
}

/// Counts the threads whose line in /proc has `text`.
unsigned threads_with(std::string_view text) {
  unsigned count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string line;
    std::getline(std::ifstream(thread.path() / "stat"), line);
    count += line.find(text) != std::string::npos ? 1 : 0;
  }
  return count;
}

bool sums_a_large_range(sycl::queue& queue) {
  constexpr std::size_t count = 1 << 22;
  auto* sum = sycl::malloc_shared<std::size_t>(1, queue);
  *sum = 0;
  queue
      .parallel_for(sycl::range(count), sycl::reduction(sum, sycl::plus<>()),
                    [](sycl::id<1> i, auto& total) { total += i; })
      .wait();
  const bool is_right = *sum == count * (count - 1) / 2;
  sycl::free(sum, queue);
  return is_right;
}

} // namespace

BOOST_AUTO_TEST_CASE(the_device_has_the_processors_that_the_process_may_use) {
  BOOST_TEST(sycl::device().get_info<sycl::info::device::max_compute_units>() ==
             allowed_processors());
}

BOOST_AUTO_TEST_CASE(the_cache_is_one_cores_and_not_the_whole_sockets) {
  const auto bytes = sycl::device().get_info<sycl::info::device::global_mem_cache_size>();
  std::uint64_t kibibytes = 0;
  if (std::ifstream("/sys/devices/system/cpu/cpu0/cache/index3/size") >> kibibytes) {
    BOOST_TEST(bytes == kibibytes * 1024);
  } else {
    BOOST_TEST(bytes % 1024 == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_programs_own_tasks_can_wait_for_kernels_on_the_same_workers) {
  sycl::queue shared;
  std::atomic<int> right = 0;
  tbb::parallel_for(0, 16, [&](int task) {
    sycl::queue own;
    right += sums_a_large_range(task % 2 == 0 ? shared : own) ? 1 : 0;
  });
  BOOST_TEST(right == 16);
  // Kiln's threads for blocking work take a name of their own once they run. TBB's never end.
  const auto workers = [] { return threads_with("(") - threads_with("(kiln)"); };
  unsigned counted = workers();
  for (int look = 0; look < 5000 && counted > allowed_processors(); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    counted = workers();
  }
  BOOST_TEST(counted <= allowed_processors());
}

BOOST_AUTO_TEST_CASE(every_other_thread_falls_asleep_when_the_queue_is_idle) {
  sycl::queue queue;
  BOOST_TEST(sums_a_large_range(queue));
  // A thread that spun for ever would hold this up until the test's time ran out.
  int quiet_looks = 0;
  while (quiet_looks < 20) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    quiet_looks = threads_with(") R ") == 1 ? quiet_looks + 1 : 0;
  }
}
