// Shared memory, on a pretend device whose memory is a vector.
#include "core/mirror.hpp"
#include "core/host_memory.hpp"

#include <boost/test/unit_test.hpp>

#include <csignal>
#include <cstring>
#include <future>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

using namespace kiln::core;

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
  volatile int* values = reinterpret_cast<int*>(shared->data);

  std::byte* on_device(const std::byte* address) {
    return reinterpret_cast<std::byte*>(memory.data()) + (address - shared->data);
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
    const auto claim = mirrors.hand_to_device();
    finish();
    running = std::move(kernel);
  }
  void launch_counting() {
    launch([&] { std::iota(memory.begin(), memory.end(), 0); });
  }
};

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

BOOST_AUTO_TEST_SUITE_END()
