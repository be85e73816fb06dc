// What a forked child can do with the queues and the devices of its parent.
#include "process/scenario.hpp"

#include <algorithm>
#include <future>
#include <optional>
#include <sys/wait.h>
#include <unistd.h>

namespace {

/// The child ends through `exit`, with all its handlers.
template <typename Work>
void in_a_child(Work work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    try {
      work();
    } catch (const sycl::exception& error) {
      std::printf("%s", error.what());
    }
    std::exit(0);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    std::printf("the child ended with %d", status);
  }
}

template <int Number>
sycl::event add(sycl::queue& q, int* value) {
  return q.single_task([=] { *value += Number; });
}

void run_a_task(sycl::queue& q, int* value) {
  q.submit([&](sycl::handler& group) { group.host_task([=] { ++*value; }); }).wait();
}

SCENARIO(fork_when_idle) {
  sycl::queue q;
  int* value = sycl::malloc_host<int>(2, q);
  value[0] = value[1] = 0;
  const bool waits = q.get_backend() == sycl::backend::ext_kiln_host &&
                     q.get_device().get_info<sycl::info::device::max_compute_units>() > 1;
  meet(q, value + 1, waits).wait();
  add<10>(q, value).wait();
  run_a_task(q, value);
  in_a_child([&] {
    sycl::queue own;
    add<10>(q, value).wait();
    add<19>(own, value).wait();
    run_a_task(own, value);
    run_a_task(q, value);
    meet(q, value + 1, waits).wait();
    in_a_child([&] { meet(own, value + 1, waits).wait(); });
    std::printf("%d", *value);
  });
  add<10>(q, value).wait();
  std::printf(" and %d\n", *value);
}

SCENARIO(fork_before_the_first_device) {
  in_a_child([] {
    sycl::queue q;
    int* value = sycl::malloc_host<int>(1, q);
    *value = 0;
    add<42>(q, value).wait();
    std::printf("%d\n", *value);
  });
}

/// Each fork waits for kernels that nothing else has waited for, and some for a compilation.
SCENARIO(fork_among_kernels) {
  sycl::queue q{sycl::property::queue::in_order()};
  constexpr std::size_t count = 1 << 18;
  int* values = sycl::malloc_shared<int>(count, q);
  q.fill(values, 0, count);
  for (int round = 1; round <= 10; ++round) {
    const sycl::ext::kiln::specialized<int> step(round);
    const auto fresh = [=](sycl::id<1> i) { values[i] += step; };
    sycl::ext::kiln::precompile(q, count, fresh);
    for (int launch = 0; launch < 30; ++launch) {
      q.parallel_for(count, [=](sycl::id<1> i) { ++values[i]; });
    }
    in_a_child([&] {
      q.parallel_for(count, fresh).wait();
      std::printf("%d", std::count(values, values + count, 31 * round) == count ? 1 : 0);
    });
  }
  std::puts("");
}

/// Prints a letter for a call that throws as it should, and otherwise a dot.
template <typename Call>
void expect_loss(char letter, Call call) {
  try {
    call();
    std::putchar('.');
  } catch (const sycl::exception& error) {
    std::putchar(std::string_view(error.what()).find("fork") != std::string_view::npos ? letter
                                                                                       : '?');
  }
}

SCENARIO(fork_with_commands_pending) {
  std::optional<sycl::queue> q(std::in_place, sycl::property::queue::in_order());
  sycl::buffer<int> written(1);
  std::promise<void> forked;
  q->submit([&](sycl::handler& group) { group.host_task([&] { forked.get_future().wait(); }); });
  sycl::event printed = q->submit([&](sycl::handler& group) {
    const sycl::stream out(64, 64, group);
    const sycl::accessor cell(written, group);
    group.single_task([=] {
      cell[0] = 1;
      out << " once" << sycl::endl;
    });
  });
  in_a_child([&] { q.reset(); });
  in_a_child([&] {
    expect_loss('q', [&] { q->wait(); });
    expect_loss('e', [&] { printed.wait(); });
    expect_loss('b', [&] { const sycl::host_accessor cell(written); });
    expect_loss('d', [&] { q->prefetch(nullptr, 0, printed); });
    q->wait();
  });
  forked.set_value();
  q->wait_and_throw();
}

SCENARIO(fork_while_a_kernel_waits_for_it) {
  using flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;
  sycl::queue q;
  int* value = sycl::malloc_shared<int>(1, q);
  *value = 0;
  q.single_task([=] {
    while (flag(*value) == 0) {
    }
    *value += 41;
  });
  in_a_child([&] { expect_loss('q', [&] { q.wait(); }); });
  flag(*value).store(1);
  q.wait();
  std::printf("%d\n", *value);
}

} // namespace
