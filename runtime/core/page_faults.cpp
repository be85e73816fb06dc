// Lets ordinary code answer the faults that threads take on protected pages.
#include "core/page_faults.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <linux/futex.h>
#include <mutex>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace kiln::core {
namespace {

using futex_word = std::atomic<std::uint32_t>;
enum answer : std::uint32_t { pending, retry, foreign };

/// Lives on the stack of the signal handler.
struct fault {
  std::byte* address;
  futex_word answer = pending;
  fault* next = nullptr;
};

// The handler may use only these lock-free variables and system calls.
constinit std::atomic<fault*> faults = nullptr;
constinit futex_word fault_count = 0;
constinit std::atomic<std::uintptr_t> lowest = UINTPTR_MAX;
constinit std::atomic<std::uintptr_t> highest = 0;
constinit std::atomic<pid_t> serving_process = 0;
constinit std::atomic<const struct sigaction*> displaced = nullptr;
constinit std::mutex setup_mutex;

void sleep_while(futex_word& word, std::uint32_t value) {
  while (word == value) {
    syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
  }
}

void wake(futex_word* word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

[[noreturn]] void serve(fault_resolver resolver) {
  for (;;) {
    const std::uint32_t seen = fault_count;
    for (fault* next = faults.exchange(nullptr); next != nullptr;) {
      fault* const current = next;
      next = current->next;
      futex_word* const word = &current->answer;
      *word = resolver(current->address) ? retry : foreign;
      wake(word);
    }
    sleep_while(fault_count, seen);
  }
}

bool ask_resolver(const siginfo_t& info) {
  const auto position = reinterpret_cast<std::uintptr_t>(info.si_addr);
  if (info.si_code <= 0 || position < lowest || position >= highest ||
      serving_process != getpid()) {
    return false;
  }
  fault mine{static_cast<std::byte*>(info.si_addr)};
  mine.next = faults;
  while (!faults.compare_exchange_weak(mine.next, &mine)) {
  }
  ++fault_count;
  wake(&fault_count);
  sleep_while(mine.answer, pending);
  return mine.answer == retry;
}

void on_fault(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_resolved = ask_resolver(*info);
  errno = saved_errno;
  if (is_resolved) {
    return;
  }
  // Used once only: a handler that displaced ours may pass the fault back.
  const struct sigaction* next = displaced.exchange(nullptr);
  if (next == nullptr || next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  if ((next->sa_flags & SA_SIGINFO) != 0) {
    next->sa_sigaction(number, info, context);
  } else {
    next->sa_handler(number);
  }
  displaced = next;
}

} // namespace

void reclaim_fault_handler() {
  const std::lock_guard lock(setup_mutex);
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == on_fault) {
    return;
  }
  // Never freed: a handler on another thread may be reading the one before.
  displaced = new struct sigaction(current);
  struct sigaction ours{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  if (sigaction(SIGSEGV, &ours, nullptr) != 0) {
    fail(errc::runtime, "cannot handle the page faults that shared memory needs");
  }
}

void resolve_faults_in(const std::byte* start, std::size_t bytes, fault_resolver resolver) {
  {
    const std::lock_guard lock(setup_mutex);
    if (serving_process == 0) {
      std::thread(serve, resolver).detach();
      serving_process = getpid();
    }
    const auto position = reinterpret_cast<std::uintptr_t>(start);
    lowest = std::min(lowest.load(), position);
    highest = std::max(highest.load(), position + bytes);
  }
  reclaim_fault_handler();
}

} // namespace kiln::core
