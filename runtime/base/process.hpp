// Runs a program to its end, with its input and output in memory.
#pragma once

#include "base/files.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct process_result {
  bool succeeded = false;
  std::string output;
  std::string errors; ///< Its stderr, or why it could not be started.
};

/// `command` starts with the program's path.
process_result run_process(const std::vector<std::string>& command, std::string_view input = {});
process_result run_process(const std::vector<std::string>& command, const descriptor& input);

/// The words as `exec` takes them, ending with null. They point into `command`.
std::vector<char*> argument_vector(const std::vector<std::string>& command);

} // namespace kiln
