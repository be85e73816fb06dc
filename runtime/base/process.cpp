// Runs a program to its end, with its input and output in memory.
#include "base/process.hpp"

#include "base/text.hpp"

#include <cerrno>
#include <cstring>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

namespace kiln {
namespace {

/// It needs no folder, and unlike a pipe it never fills up.
descriptor file_in_memory() {
  return above_standard_streams(descriptor(memfd_create("kiln", MFD_CLOEXEC)));
}

process_result not_started(const std::string& program, int cause) {
  return {.errors = concat("cannot run ", program, ": ", std::strerror(cause))};
}

} // namespace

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
  const descriptor file = file_in_memory();
  if (!file || !write_all(file, input) || lseek(file.get(), 0, SEEK_SET) != 0) {
    return not_started(command[0], errno);
  }
  return run_process(command, file);
}

process_result run_process(const std::vector<std::string>& command, const descriptor& input) {
  const descriptor output = file_in_memory();
  const descriptor errors = file_in_memory();
  if (!output || !errors) {
    return not_started(command[0], errno);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.get(), STDERR_FILENO);
  pid_t child = 0;
  const int cause = posix_spawn(&child, command[0].c_str(), &actions, nullptr,
                                argument_vector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) {
    return not_started(command[0], cause);
  }
  // A program that ignores SIGCHLD never gets the status; the wait still lasts until the end.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, read_all(output).value_or(""), read_all(errors).value_or("")};
}

} // namespace kiln
