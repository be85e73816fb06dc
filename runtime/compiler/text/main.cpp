// kiln-rtc, the process in which Clang compiles a program's texts.
#include "base/channel.hpp"
#include "base/large_stack.hpp"
#include "text/budget.hpp"
#include "text/compile.hpp"
#include "text/prelude.hpp"

#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>

namespace kiln::rtc {
namespace {

/// A program that has gone this long without a text gets Clang's memory back.
constexpr int idle_milliseconds = 30'000;

/// A pipe or a lock that the program did not mark close-on-exec must not stay open here.
void close_inherited_files() {
  std::vector<int> numbers;
  std::error_code error;
  for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    numbers.push_back(std::stoi(file.path().filename()));
  }
  for (const int number : numbers) {
    if (number > STDERR_FILENO) {
      close(number);
    }
  }
}

/// Stops being the program's child, which its `wait` would find and its terminal would interrupt.
/// Returns the socket.
descriptor detach() {
  close_inherited_files();
  descriptor client(dup(STDIN_FILENO));
  const descriptor nothing(open("/dev/null", O_RDWR));
  if (const pid_t child = fork(); child != 0) {
    if (child < 0) {
      std::perror("fork");
    }
    _exit(child < 0 ? 1 : 0);
  }
  setsid();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(nothing.get(), stream);
  }
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  return client;
}

void serve(const descriptor& client) {
  budget::start(client);
  for (pollfd waiting{client.get(), POLLIN}; poll(&waiting, 1, idle_milliseconds) > 0;) {
    const std::optional<std::string> request = receive_message(client);
    program::source_job job;
    std::string folder;
    if (!request || !format::deserialize(*request, job, folder)) {
      return;
    }
    budget::open(job);
    // If the program's folder is gone or closed, there is nothing to be found in it.
    std::ignore = chdir(folder.c_str()) == 0 || chdir("/proc/self/fdinfo") == 0;
    budget::close(compile(job));
    std::ignore = chdir("/");
  }
}

} // namespace
} // namespace kiln::rtc

int main(int argc, char** argv) {
  using namespace kiln::rtc;
  // Each job brings its own.
  unsetenv("CPATH");
  unsetenv("CPLUS_INCLUDE_PATH");
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "serve") {
    mallopt(M_ARENA_MAX, 1); // Further arenas would spend the budget on address space.
    const kiln::descriptor client = detach();
    kiln::run_on_large_stack([&] { serve(client); });
    _exit(0);
  }
  std::optional<std::string> failure = "kiln-rtc is started by Kiln's library\n";
  if (mode == "prelude") {
    kiln::run_on_large_stack([&] { failure = write_preludes(); });
  }
  std::fputs(failure.value_or("").c_str(), stderr);
  return failure ? 1 : 0;
}
