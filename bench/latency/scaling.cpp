// Times each queued command, buffer and live allocation among COUNT of its kind, and reports the
// process's memory after 100 times COUNT launches.
//
// usage: bench_scaling COUNT
#include "resident_memory.hpp"
#include "stopwatch.hpp"

#include <sycl/sycl.hpp>

#include <future>

namespace {

void expect(bool is_right) {
  if (!is_right) {
    throw std::runtime_error("a result is wrong");
  }
}

sycl::event increment(sycl::queue& queue, int* cell, const sycl::event& after = {}) {
  return queue.single_task(after, [=] { ++*cell; });
}

/// A host task holds back a chain of commands until all of them have been submitted.
void queue_commands(sycl::queue& queue, int count) {
  int* cell = sycl::malloc_shared<int>(1, queue);
  *cell = 0;
  std::promise<void> gate;
  sycl::event last = queue.submit([&](sycl::handler& group) {
    group.host_task([opened = gate.get_future().share()] { opened.wait(); });
  });
  for (int index = 0; index < count; ++index) {
    last = increment(queue, cell, last);
  }
  gate.set_value();
  queue.wait();
  expect(*cell == count);
  sycl::free(cell, queue);
}

void use_buffers(sycl::queue& queue, int count) {
  std::vector<sycl::buffer<int>> buffers;
  for (int index = 0; index < count; ++index) {
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor cell(buffers.emplace_back(1), group, sycl::write_only, sycl::no_init);
      group.single_task([=] { cell[0] = index; });
    });
  }
  expect(buffers.back().get_host_access()[0] == count - 1);
}

void use_allocations(sycl::queue& queue, int count) {
  std::vector<int*> cells(count);
  for (int*& cell : cells) {
    cell = sycl::malloc_shared<int>(1, queue);
    *cell = 0;
    increment(queue, cell);
  }
  queue.wait();
  for (int* cell : cells) {
    expect(*cell == 1);
    sycl::free(cell, queue);
  }
}

} // namespace

int main(int, char** argv) {
  const int count = std::stoi(argv[1]);
  sycl::queue queue;
  int* cell = sycl::malloc_shared<int>(1, queue);
  *cell = 0;
  for (int launch = 0; launch < 100 * count; ++launch) {
    increment(queue, cell).wait();
  }
  expect(*cell == 100 * count);
  std::printf("memory_after_100_times_as_many_launches\tplain\t%ld\t0\tsize\n",
              bench::resident_bytes());
  sycl::free(cell, queue);

  for (const auto& [name, work] : {std::pair{"each_queued_command", queue_commands},
                                   {"each_buffer", use_buffers},
                                   {"each_live_allocation", use_allocations}}) {
    work(queue, 1);
    bench::report(name, bench::seconds_for([&] { work(queue, count); }) / count);
  }
}
