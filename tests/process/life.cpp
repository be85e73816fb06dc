// What a process loads and allocates, and how it ends.
#include "process/scenario.hpp"

#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <thread>

SYCL_EXTERNAL int from_text(int value);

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

SCENARIO(leave_static_objects) {
  early.queue.emplace().submit([](sycl::handler& group) {
    const sycl::accessor value(early.buffer.emplace(&early.value, 1), group);
    group.single_task([=] { value[0] += 41; });
  });
}

/// Adds to a cell through a codelet and a kernel that are both new to the process.
template <int Number>
int compile_and_add(sycl::queue& q, int value) {
  namespace kiln = sycl::ext::kiln;
  const auto code =
      kiln::codelet::from_source("int from_text(int value) { return sycl::round(value + " +
                                 std::to_string(Number) + ".25f); }");
  {
    sycl::buffer cell(&value, sycl::range(1));
    q.submit([&](sycl::handler& group) {
      const sycl::accessor own(cell, group);
      group.parallel_for(1, kiln::link([=](sycl::id<1> i) { own[i] = from_text(own[i]); }, code));
    });
  }
  return value;
}

struct compiling_static {
  int value = 0;
  std::optional<sycl::queue> queue;

  ~compiling_static() {
    if (queue) {
      std::printf("%d\n", compile_and_add<2>(*queue, value));
    }
  }
} last_user;

SCENARIO(compile_in_a_static_destructor) {
  last_user.value = compile_and_add<40>(last_user.queue.emplace(), 0);
}

SCENARIO(compile_in_a_static_destructor_after_loading_llvm) {
  dlopen(KILN_LLVM_LIBRARY, RTLD_LAZY);
  static struct last_launch {
    sycl::queue q;
    ~last_launch() {
      try {
        q.single_task([] {});
      } catch (const sycl::exception& error) {
        std::puts(error.what());
      }
    }
  } last;
}

SCENARIO(keep_signal_handlers) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number <= SIGSYS; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  for (const int number : {SIGINT, SIGUSR1, SIGFPE, SIGSEGV}) {
    std::signal(number, [](int) { std::_Exit(3); });
  }
  static std::array<char, 16384> room;
  stack_t stack{.ss_sp = room.data(), .ss_size = room.size()};
  sigaltstack(&stack, nullptr);
  const auto before = handlers();
  sycl::queue q;
  const int value = compile_and_add<42>(q, 0);
  sigaltstack(nullptr, &stack);
  std::printf("%d\n", handlers() == before && stack.ss_sp == room.data() ? value : -1);
}

SCENARIO(print_while_rounding_upwards) {
  sycl::queue q;
  std::fesetround(FE_UPWARD);
  q.single_task([tenth = 0.1F] { std::printf("%g\n", tenth); }).wait();
}

/// The library's kernel is compiled anew each time that it is loaded, so its code must go with it.
SCENARIO(unload_a_library) {
  const auto executable_mappings = [] {
    std::ifstream maps("/proc/self/maps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) {
      count += line.find(" r-xp ") != std::string::npos ? 1 : 0;
    }
    return count;
  };
  sycl::queue q;
  int* value = sycl::malloc_host<int>(1, q);
  *value = 32;
  int first = 0;
  for (int round = 0; round < 10; ++round) {
    void* library = dlopen(KILN_TEST_LIBRARY, RTLD_NOW);
    // It is unloaded while its kernel may still be waiting to run.
    reinterpret_cast<void (*)(sycl::queue&, int*)>(dlsym(library, "add_one"))(q, value);
    dlclose(library);
    q.wait();
    first = round == 0 ? executable_mappings() : first;
  }
  std::printf("%d\n", executable_mappings() <= first ? *value : -1);
}

SCENARIO(leave_work_pending) {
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

SCENARIO(leave_a_compilation_running) {
  sycl::queue q;
  sycl::ext::kiln::precompile(q, sycl::range(1), increment{nullptr});
  std::puts("42");
}

SCENARIO(exit_with_a_host_accessor) {
  sycl::queue q;
  sycl::buffer<int> values(1);
  const sycl::host_accessor held(values);
  q.fill(sycl::accessor(values), 1);
  std::puts("42");
  std::exit(0);
}

SCENARIO(count_allocations) {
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

SCENARIO(list_heavy_libraries) {
  sycl::queue q;
  q.parallel_for(1, increment{sycl::malloc_device<int>(1, q)}).wait();
  std::ifstream maps("/proc/self/maps");
  const std::string text(std::istreambuf_iterator<char>(maps), {});
  for (const char* name : {"libLLVM", "libpocl"}) {
    std::printf("%s", text.find(name) != std::string::npos ? name : "");
  }
}

/// OpenCL C gives some value, and a CPU's driver needs its handler for that.
SCENARIO(divide_by_zero_on_opencl) {
  sycl::queue q;
  int* cells = sycl::malloc_shared<int>(3, q);
  cells[0] = 42;
  cells[1] = 0;
  q.single_task([=] { cells[2] = cells[0] / cells[1]; }).wait();
  std::printf("%d\n", cells[0]);
}

SCENARIO(list_devices) {
  for (const sycl::device& next : sycl::device::get_devices()) {
    std::printf("[%s]", next.get_platform().get_info<sycl::info::platform::name>().c_str());
  }
}

SCENARIO(name_the_default_device) {
  std::puts(sycl::platform().get_info<sycl::info::platform::name>().c_str());
}

SCENARIO(fail_without_a_handler) {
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
