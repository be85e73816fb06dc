// Lets ordinary code answer the faults that threads take on protected pages.
#include "memory/page_faults.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <linux/futex.h>
#include <mutex>
#include <optional>
#include <sys/syscall.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

namespace kiln::runtime {
namespace {

using futex_word = std::atomic<std::uint32_t>;
enum answer : std::uint32_t { pending, retry, foreign };

/// Lives on the stack of the signal handler.
struct fault {
  std::byte* address;
  futex_word answer = pending;
  fault* next = nullptr;
};

// For a fault outside `lowest` and `highest`, the handler uses only these and system calls.
constinit std::atomic<fault*> faults = nullptr;
constinit futex_word fault_count = 0;
constinit std::atomic<std::uintptr_t> lowest = UINTPTR_MAX;
constinit std::atomic<std::uintptr_t> highest = 0;
constinit std::atomic<pid_t> serving_process = 0;
constinit std::atomic<fault_resolver> the_resolver = nullptr;
constinit std::mutex setup_mutex;

/// On which one faulting thread at a time runs the resolver itself, since its own may be small.
struct spare_stack {
  std::atomic_flag is_taken;
  std::byte* address = nullptr;
  bool is_resolved = false;
  ucontext_t in_handler{};
  ucontext_t in_resolver{};
  alignas(16) std::array<std::byte, std::size_t{1} << 20> bytes{};
};
constinit spare_stack spare;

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

/// Waking another thread and being woken by it takes longer than moving a page. Not from a signal
/// stack, which a further signal would then take to be free.
std::optional<bool> resolve_here(std::byte* address, const ucontext_t& interrupted) {
  const bool is_on_signal_stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                                      reinterpret_cast<std::uintptr_t>(interrupted.uc_stack.ss_sp) <
                                  interrupted.uc_stack.ss_size;
  if (is_on_signal_stack || spare.is_taken.test_and_set()) {
    return std::nullopt;
  }
  spare.address = address;
  getcontext(&spare.in_resolver);
  spare.in_resolver.uc_stack = {.ss_sp = spare.bytes.data(), .ss_size = spare.bytes.size()};
  spare.in_resolver.uc_sigmask = interrupted.uc_sigmask; // The threads that it starts inherit this.
  spare.in_resolver.uc_link = &spare.in_handler;
  makecontext(
      &spare.in_resolver, [] { spare.is_resolved = the_resolver.load()(spare.address); }, 0);
  swapcontext(&spare.in_handler, &spare.in_resolver);
  const bool is_resolved = spare.is_resolved;
  spare.is_taken.clear();
  return is_resolved;
}

bool ask_resolver(const siginfo_t& info, const ucontext_t& interrupted) {
  const auto position = reinterpret_cast<std::uintptr_t>(info.si_addr);
  if (info.si_code <= 0 || position < lowest || position >= highest ||
      serving_process != getpid()) {
    return false;
  }
  if (const std::optional<bool> is_resolved =
          resolve_here(static_cast<std::byte*>(info.si_addr), interrupted)) {
    return *is_resolved;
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

/// A handler that Kiln's has taken the place of. It never changes once `entry_count` covers it.
struct displaced_handler {
  struct sigaction action;
  std::atomic<bool> has_run;
};

// Kiln's handler has an entry for each handler that it displaces. One that was installed over an
// entry may pass its faults back to that entry, and so on down, with no state that a jump out of a
// handler or another thread's fault could upset.
constexpr std::size_t most_entries = 32;
constinit std::array<displaced_handler, most_entries> displaced{};
constinit std::size_t entry_count = 0;

void on_fault(displaced_handler& next, int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  const bool is_resolved = ask_resolver(*info, *static_cast<const ucontext_t*>(context));
  errno = saved_errno;
  if (is_resolved) {
    return;
  }
  const struct sigaction& action = next.action;
  const bool is_spent = (action.sa_flags & SA_RESETHAND) != 0 && next.has_run.exchange(true);
  if (is_spent || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    signal(number, SIG_DFL);
    raise(number);
  } else if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

constexpr auto entries = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array{+[](int number, siginfo_t* info, void* context) {
    on_fault(displaced[Index], number, info, context);
  }...};
}(std::make_index_sequence<most_entries>());

std::size_t entry_over(const struct sigaction& current) {
  for (std::size_t index = 0; index < entry_count; ++index) {
    const struct sigaction& known = displaced[index].action;
    if (known.sa_handler == current.sa_handler && known.sa_flags == current.sa_flags) {
      displaced[index].has_run = false;
      return index;
    }
  }
  if (entry_count == most_entries) {
    fail(errc::runtime, "shared memory cannot work beside more than ", most_entries,
         " different handlers of SIGSEGV");
  }
  displaced[entry_count].action = current;
  return entry_count++;
}

} // namespace

void reclaim_fault_handler() {
  const std::lock_guard lock(setup_mutex);
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  // A program that puts Kiln's handler back with signal() drops SA_SIGINFO.
  const bool is_ours = std::ranges::count(entries, current.sa_sigaction) != 0;
  if (is_ours && (current.sa_flags & SA_SIGINFO) != 0) {
    return;
  }
  // The displaced handler runs with the signals blocked that it asked for.
  struct sigaction ours = current;
  if (!is_ours) {
    ours.sa_sigaction = entries[entry_over(current)];
  }
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | (current.sa_flags & SA_NODEFER);
  if (sigaction(SIGSEGV, &ours, nullptr) != 0) {
    fail(errc::runtime, "cannot handle the page faults that shared memory needs");
  }
}

void resolve_faults_in(const std::byte* start, std::size_t bytes, fault_resolver resolver) {
  {
    const std::lock_guard lock(setup_mutex);
    if (serving_process == 0) {
      the_resolver = resolver;
      std::thread(serve, resolver).detach();
      serving_process = getpid();
    }
    const auto position = reinterpret_cast<std::uintptr_t>(start);
    lowest = std::min(lowest.load(), position);
    highest = std::max(highest.load(), position + bytes);
  }
  reclaim_fault_handler();
}

} // namespace kiln::runtime
