// Runs a program to its end, with its input and output in memory.
#include "base/process.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace kiln {

std::vector<char*> argument_vector(const std::vector<std::string>& command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  return words;
}

process_result run_process(const std::vector<std::string>& command, std::string_view input) {
  const auto not_started = [&](int cause) {
    return process_result{.errors = concat("cannot run ", command[0], ": ", std::strerror(cause))};
  };
  // Files in memory need no folder, and unlike pipes they never fill up.
  std::array<descriptor, 3> streams;
  for (descriptor& stream : streams) {
    stream = descriptor(memfd_create("kiln", MFD_CLOEXEC));
  }
  if (!streams[2] || !write_all(streams[0], input) || lseek(streams[0].get(), 0, SEEK_SET) != 0) {
    return not_started(errno);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number].get(), number);
  }
  pid_t child = 0;
  const int cause = posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) {
    return not_started(cause);
  }
  // A program that ignores SIGCHLD never gets the status; the wait still lasts until the end.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, read_all(streams[1]).value_or(""), read_all(streams[2]).value_or("")};
}

} // namespace kiln
