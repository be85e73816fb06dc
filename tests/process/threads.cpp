// Which threads the host device runs a launch on. A scenario that gets too few never ends.
#include "process/scenario.hpp"

#include <sched.h>
#include <thread>

namespace {

using flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;

void pin_this_thread() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

/// Prints the compute units, once a launch has run on a thread that may use more than one of them.
void use_every_processor() {
  sycl::queue q;
  int* arrivals = sycl::malloc_shared<int>(1, q);
  *arrivals = 0;
  const auto units = q.get_device().get_info<sycl::info::device::max_compute_units>();
  meet(q, arrivals, units > 1).wait();
  unsigned in_a_task = 0;
  q.submit([&](sycl::handler& group) {
     group.host_task([&] {
       cpu_set_t allowed{};
       sched_getaffinity(0, sizeof allowed, &allowed);
       in_a_task = CPU_COUNT(&allowed);
     });
   }).wait();
  std::printf("%u\n", std::min(units, in_a_task));
}

SCENARIO(start_unpinned) { use_every_processor(); }

SCENARIO(start_on_a_pinned_thread) {
  std::thread([] {
    pin_this_thread();
    use_every_processor();
  }).join();
}

SCENARIO(start_on_a_pinned_main_thread) {
  pin_this_thread();
  use_every_processor();
}

SCENARIO(spread_a_launch_that_proves_long) {
  sycl::queue q;
  int* arrivals = sycl::malloc_shared<int>(1, q);
  *arrivals = 0;
  const bool has_two = q.get_device().get_info<sycl::info::device::max_compute_units>() > 1;
  for (int round = 0; round < 21; ++round) {
    meet(q, arrivals, has_two && round % 7 == 6).wait();
  }
  std::printf("%d\n", *arrivals);
}

SCENARIO(return_from_a_launch_that_proves_long) {
  sycl::queue q;
  int* state = sycl::malloc_shared<int>(2, q);
  const flag may_end(state[0]);
  const flag runs(state[1]);
  runs = 0;
  for (int round = 1; round <= 42; ++round) {
    may_end = round % 7 != 0 ? 1 : 0;
    q.single_task([=] {
      while (flag(state[0]) == 0) {
      }
      ++flag(state[1]);
    });
    // Nothing waits on the queue, so the kernel must also start by itself.
    for (may_end = 1; runs != round;) {
      std::this_thread::yield();
    }
  }
  std::printf("%d\n", runs.load());
}

} // namespace
