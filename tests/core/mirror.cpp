// Shared memory, on a pretend device whose memory is a vector.
#include "memory/mirror.hpp"
#include "core/device_without_kernels.hpp"
#include "memory/buffer_storage.hpp"
#include "memory/usm_table.hpp"

#include <boost/test/unit_test.hpp>

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <future>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

using namespace kiln::runtime;

namespace {

constexpr std::size_t count = std::size_t{1} << 21;
constexpr std::size_t bytes = count * sizeof(int);
constexpr std::size_t block = 65536;

struct pretend_device : mirror_set::link {
  std::vector<int> memory = std::vector<int>(count, -1);
  std::size_t uploaded = 0;
  std::size_t downloaded = 0;
  int downloads = 0;
  std::function<void()> running;
  mirror_set mirrors{*this};
  std::unique_ptr<allocation> shared =
      mirrors.add(allocate_host_memory(bytes, mirror_set::page_bytes()), bytes);
  std::byte* const start = shared->data;
  volatile int* values = reinterpret_cast<int*>(start);

  std::byte* on_device(const std::byte* address) {
    return reinterpret_cast<std::byte*>(memory.data()) + (address - start);
  }
  void upload(std::byte* address, const std::byte* source, std::size_t size) override {
    std::memcpy(on_device(address), source, size);
    uploaded += size;
  }
  void download(std::byte* target, const std::byte* address, std::size_t size) override {
    std::memcpy(target, on_device(address), size);
    downloaded += size;
    ++downloads;
  }
  void finish() override {
    if (running) {
      std::exchange(running, nullptr)();
    }
  }

  /// The kernel runs as late as it can.
  void launch(std::function<void()> kernel = nullptr) {
    mirrors.hand_to_device(native_operation{}, [&](const operation&) {
      finish();
      running = std::move(kernel);
    });
  }
  void launch_counting() {
    launch([&] { std::iota(memory.begin(), memory.end(), 0); });
  }
};

/// Like a driver, it takes an address in the mirror for its own copy.
struct mirroring_device final : kiln_test::device_without_kernels {
  explicit mirroring_device(pretend_device& memory) : own(memory) {}

  void copy(void* destination, const void* source, std::size_t size) override {
    const auto resolve = [&](const void* address) {
      auto* first = static_cast<std::byte*>(const_cast<void*>(address));
      return first >= own.start && first < own.start + bytes ? own.on_device(first) : first;
    };
    std::memcpy(resolve(destination), resolve(source), size);
  }

  pretend_device& own;
};

/// The handler of SIGSEGV, for as long as it lives.
class installed_handler {
public:
  explicit installed_handler(void (*handle)(int, siginfo_t*, void*)) {
    struct sigaction action{};
    action.sa_sigaction = handle;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &before);
  }
  ~installed_handler() { sigaction(SIGSEGV, &before, nullptr); }

  struct sigaction before{};
};

volatile char* forbidden_pages(std::size_t pages) {
  return static_cast<char*>(mmap(nullptr, pages * mirror_set::page_bytes(), PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void allow(const siginfo_t& fault) { mprotect(fault.si_addr, 1, PROT_READ | PROT_WRITE); }

} // namespace

BOOST_FIXTURE_TEST_SUITE(mirrors, pretend_device)

BOOST_AUTO_TEST_CASE(a_system_call_can_fill_new_memory) {
  std::array<int, 2> ends{};
  const int sent = 77;
  BOOST_REQUIRE(pipe(ends.data()) == 0);
  BOOST_TEST(write(ends[1], &sent, 4) == 4);
  BOOST_TEST(read(ends[0], shared->data + bytes / 2, 4) == 4);
  close(ends[0]);
  close(ends[1]);
  launch();
  BOOST_TEST(memory[count / 2] == 77);
}

BOOST_AUTO_TEST_CASE(only_what_the_host_touches_moves) {
  launch_counting();
  launch();
  uploaded = 0;
  BOOST_TEST(values[count - 1] + 0 == int(count - 1));
  values[5] = 50;
  launch();
  launch();
  BOOST_TEST(downloaded == 2 * block);
  BOOST_TEST(uploaded == block);
  BOOST_TEST(memory[5] == 50);
  BOOST_TEST(memory[6] == 6);
}

BOOST_AUTO_TEST_CASE(a_scan_waits_for_the_kernel_and_takes_few_transfers) {
  launch_counting();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    wrong += values[i] != int(i);
  }
  BOOST_TEST(wrong == 0U);
  BOOST_TEST(downloaded == bytes);
  BOOST_TEST(downloads <= 8);
}

BOOST_AUTO_TEST_CASE(no_write_is_lost_while_other_threads_launch) {
  launch_counting();
  const auto add_one = [&](std::size_t first) {
    return std::async(std::launch::async, [&, first] {
      for (std::size_t i = first; i < count; i += 2) {
        values[i] = values[i] + 1;
      }
    });
  };
  {
    const auto even = add_one(0);
    const auto odd = add_one(1);
    for (int i = 0; i < 50; ++i) {
      launch();
      usleep(100);
    }
    even.wait();
    odd.wait();
  }
  launch();
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 1);
  BOOST_CHECK(memory == expected);
}

BOOST_AUTO_TEST_CASE(any_other_fault_reaches_the_programs_handler) {
  static void* page = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  static volatile std::sig_atomic_t calls = 0;
  const auto before = std::signal(SIGSEGV, [](int) {
    calls = calls + 1;
    mprotect(page, 4096, PROT_READ); // NOLINT(bugprone-signal-handler)
  });
  launch_counting();
  BOOST_TEST(*static_cast<volatile int*>(page) + values[3] == 3);
  BOOST_TEST(calls + 0 == 1);
  std::signal(SIGSEGV, before);
}

BOOST_AUTO_TEST_CASE(a_handler_that_signal_put_back_works_after_the_next_launch) {
  launch();
  std::signal(SIGSEGV, std::signal(SIGSEGV, SIG_DFL));
  launch_counting();
  BOOST_TEST(values[3] + 0 == 3);
}

BOOST_AUTO_TEST_CASE(the_programs_handler_may_leave_by_a_jump_again_and_again) {
  static sigjmp_buf back;
  const installed_handler jumps([](int, siginfo_t*, void*) { siglongjmp(back, 1); });
  launch_counting();
  volatile char* page = forbidden_pages(1);
  volatile int jumped = 0;
  for (volatile int i = 0; i < 3; i = i + 1) {
    if (sigsetjmp(back, 1) == 0) {
      *page = 1;
    } else {
      jumped = jumped + 1;
    }
  }
  BOOST_TEST(jumped + values[4] == 7);
}

BOOST_AUTO_TEST_CASE(two_threads_can_be_in_the_programs_handler_at_once) {
  static std::atomic<int> arrived = 0;
  const installed_handler meets([](int, siginfo_t* fault, void*) {
    for (++arrived; arrived < 2;) {
    }
    allow(*fault);
  });
  launch_counting();
  volatile char* pages = forbidden_pages(2);
  auto other = std::async(std::launch::async, [=] { pages[mirror_set::page_bytes()] = 1; });
  pages[0] = 1;
  other.get();
  BOOST_TEST(arrived + values[4] == 6);
}

BOOST_AUTO_TEST_CASE(a_later_handler_can_pass_a_fault_on_to_an_earlier_one) {
  static std::atomic<int> digits = 0;
  static struct sigaction below{};
  const installed_handler earlier([](int, siginfo_t* fault, void*) {
    digits = 10 * digits + 1;
    allow(*fault);
  });
  launch_counting();
  const installed_handler later([](int number, siginfo_t* fault, void* context) {
    digits = 10 * digits + 2;
    below.sa_sigaction(number, fault, context);
  });
  below = later.before;
  launch();
  *forbidden_pages(1) = 1;
  BOOST_TEST(digits + values[100] == 121);
}

BOOST_AUTO_TEST_CASE(a_buffer_over_shared_memory_uses_the_hosts_pages) {
  struct any_context final : counted {};
  mirroring_device driver(*this);
  launch_counting();
  usm_table::get().add(std::move(shared), bytes, memory_kind::shared, driver, *new any_context);
  {
    const ref buffer(new buffer_storage(bytes, 4, start, [this] { return start; }));
    values[9] = 90;
    buffer->fetch(&driver, 0, bytes);
    auto* on_device = reinterpret_cast<int*>(buffer->address(&driver));
    BOOST_TEST(on_device[9] == 90);
    BOOST_TEST(on_device[count - 1] == int(count - 1));

    on_device[9] = 900;
    buffer->mark_written(&driver, 0, bytes);
    buffer->fetch(nullptr, 0, bytes);
    BOOST_TEST(values[9] + 0 == 900);
  }
  usm_table::get().remove(start);
}

BOOST_AUTO_TEST_SUITE_END()
