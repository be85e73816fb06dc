// Holds each text to a budget of time and memory, by ending the process if it must.
#include "text/budget.hpp"

#include "base/channel.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <thread>

namespace kiln::rtc::budget {
namespace {

constexpr double mebibyte = 1 << 20;

// A short text takes 0.03 s, one function of 1 MiB 3 s, and headers under 1 s for each MiB.
constexpr double base_seconds = 3;
constexpr double seconds_per_mebibyte_of_text = 10;
constexpr double seconds_per_mebibyte_of_files = 2;
constexpr double most_seconds = 60;
constexpr double mebibytes_of_memory = 2048;

constexpr int milliseconds_between_checks = 50;

const descriptor* client = nullptr;
/// Held while answering, so that a text gets one answer. Memory may run out under it.
std::recursive_mutex mutex;
std::condition_variable_any opened;
bool is_open = false;
std::string text_name;
double start_seconds = 0;
std::uint64_t text_bytes = 0;
std::atomic<std::uint64_t> file_bytes = 0;
/// Given up when memory runs out, so that there is room to say so.
std::atomic<void*> reserve = nullptr;

/// Processor time, so that a busy machine refuses no text.
double used_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

[[noreturn]] void watch() {
  while (true) {
    {
      std::unique_lock lock(mutex);
      opened.wait(lock, [] { return is_open; });
      const double earned = base_seconds + (seconds_per_mebibyte_of_text * text_bytes +
                                            seconds_per_mebibyte_of_files * file_bytes) /
                                               mebibyte;
      const double allowed = factor() * std::min(earned, most_seconds);
      if (used_seconds() - start_seconds > allowed) {
        refuse(concat("it exceeds the limit of ", std::lround(allowed * 1000),
                      " ms of the compiler's time", remedy));
      }
    }
    pollfd hang_up{client->get(), POLLRDHUP};
    if (poll(&hang_up, 1, milliseconds_between_checks) > 0) {
      _exit(0);
    }
  }
}

[[noreturn]] void on_exhausted_memory() {
  std::free(reserve.exchange(nullptr));
  refuse(concat("it exceeds the limit of ", std::lround(factor() * mebibytes_of_memory),
                " MiB of the compiler's memory, or what the system allows", remedy));
}

/// On top of the libraries and the stacks, which are mapped by now.
void limit_memory() {
  reserve = std::malloc(static_cast<std::size_t>(mebibyte));
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const auto budget = static_cast<rlim_t>(factor() * mebibytes_of_memory * mebibyte);
  limit.rlim_cur = std::min(limit.rlim_cur, pages * sysconf(_SC_PAGESIZE) + budget);
  setrlimit(RLIMIT_AS, &limit);
  std::set_new_handler(on_exhausted_memory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { on_exhausted_memory(); });
}

} // namespace

double factor() {
  const double given = std::strtod(settings::get().codelet_budget.c_str(), nullptr);
  return given > 0 ? std::min(given, 1e6) : 1;
}

void start(const descriptor& socket) {
  client = &socket;
  std::thread(watch).detach();
  limit_memory();
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { refuse(concat("Clang gave up: ", reason)); });
}

void open(const program::source_job& job) {
  const std::lock_guard lock(mutex);
  text_name = job.name;
  text_bytes = job.text.size() + job.definitions.size();
  file_bytes = 0;
  for (const program::source_header& header : job.headers) {
    text_bytes += header.text.size();
  }
  start_seconds = used_seconds();
  is_open = true;
  opened.notify_one();
}

void note_files(std::uint64_t bytes) { file_bytes = bytes; }

void close(const program::source_result& result) {
  const std::lock_guard lock(mutex);
  send_message(*client, format::serialize(result));
  is_open = false;
}

void refuse(std::string_view why) {
  std::set_new_handler(nullptr);
  mutex.lock();
  if (is_open) {
    close({.diagnostics = concat(text_name, ": error: ", why, "\n")});
  }
  shutdown(client->get(), SHUT_RDWR); // At once: handing back the memory takes a while.
  _exit(0);
}

} // namespace kiln::rtc::budget
