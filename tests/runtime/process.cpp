// Scenarios that need a process of their own. The argument names one, and it prints its result.
#include <sycl/ext/kiln.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace {

std::atomic<long> allocation_count = 0;

struct increment {
  int* value;
  void operator()(sycl::id<1>) const { ++*value; }
};

/// Constructed before anything of Kiln's or of a driver's, and so destroyed after.
struct first_static {
  int value = 1;
  std::optional<sycl::queue> queue;
  std::optional<sycl::buffer<int>> buffer;

  ~first_static() {
    if (queue) {
      buffer.reset();
      std::printf("%d\n", value);
    }
  }
} early;

void leave_static_objects() {
  early.queue.emplace().submit([](sycl::handler& group) {
    const sycl::accessor value(early.buffer.emplace(&early.value, 1), group);
    group.single_task([=] { value[0] += 41; });
  });
}

void leave_work_pending() {
  sycl::queue q{sycl::property::queue::in_order()};
  int* value = sycl::malloc_host<int>(1, q);
  q.submit([&](sycl::handler& group) {
    group.host_task([=] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      *value = 41;
    });
  });
  q.parallel_for(1, increment{value});
  q.submit([&](sycl::handler& group) { group.host_task([=] { std::printf("%d\n", *value); }); });
}

void leave_a_compilation_running() {
  sycl::queue q;
  sycl::ext::kiln::precompile(q, sycl::range(1), increment{nullptr});
  std::puts("42");
}

void exit_with_a_host_accessor() {
  sycl::queue q;
  sycl::buffer<int> values(1);
  const sycl::host_accessor held(values);
  q.fill(sycl::accessor(values), 1);
  std::puts("42");
  std::exit(0);
}

void count_allocations() {
  sycl::queue q{sycl::property::queue::in_order()};
  int* value = sycl::malloc_device<int>(1, q);
  // The fewest in any batch, since the runtime may compile a better form of a hot kernel.
  long fewest = LONG_MAX;
  for (int batch = 0; batch < 20; ++batch) {
    const long before = allocation_count;
    for (int i = 0; i < 500; ++i) {
      q.parallel_for(1, increment{value}).wait();
    }
    fewest = std::min(fewest, allocation_count - before);
  }
  std::printf("%ld\n", fewest);
}

void list_heavy_libraries() {
  sycl::queue q;
  q.parallel_for(1, increment{sycl::malloc_device<int>(1, q)}).wait();
  std::ifstream maps("/proc/self/maps");
  const std::string text(std::istreambuf_iterator<char>(maps), {});
  for (const char* name : {"libLLVM", "libpocl"}) {
    std::printf("%s", text.find(name) != std::string::npos ? name : "");
  }
}

void list_devices() {
  for (const sycl::device& next : sycl::device::get_devices()) {
    std::printf("[%s]", next.get_platform().get_info<sycl::info::platform::name>().c_str());
  }
}

void fail_without_a_handler() {
  sycl::queue q;
  q.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("42"); }); });
  q.wait_and_throw();
}

} // namespace

void* operator new(std::size_t bytes) {
  ++allocation_count;
  void* memory = std::malloc(bytes);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main(int argc, char** argv) try {
  for (const auto& [name, scenario] :
       {std::pair<std::string_view, void (*)()>{"statics", leave_static_objects},
        {"pending", leave_work_pending},
        {"compiling", leave_a_compilation_running},
        {"held", exit_with_a_host_accessor},
        {"allocations", count_allocations},
        {"libraries", list_heavy_libraries},
        {"devices", list_devices},
        {"unhandled", fail_without_a_handler}}) {
    if (argc == 2 && name == argv[1]) {
      scenario();
      return 0;
    }
  }
  return 2;
} catch (const sycl::exception& error) {
  std::puts(error.what());
  return 1;
}
