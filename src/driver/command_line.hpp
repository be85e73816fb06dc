// Turns kiln++'s arguments into Clang's.
#pragma once

#include <string>
#include <vector>

namespace kiln::driver {

struct command_line {
  /// The user's arguments, without those that only other SYCL compilers need.
  std::vector<std::string> arguments;
  bool is_dpcpp = false;
  bool emit_codelet = false;
  bool prints_version = false;
  bool links = true;
  bool chooses_linker = false;
  bool chooses_level = false; ///< Of optimisation, or of debug information.
  /// Every argument that is not a flag, those in response files too.
  std::vector<std::string> inputs;
  bool makes_library = false;
};

/// Throws std::runtime_error for a SYCL flag whose request Kiln cannot meet.
command_line parse(const std::vector<std::string>& arguments, bool is_dpcpp);

/// The whole command that runs Clang, the program first.
std::vector<std::string> clang_command(const command_line& user);

} // namespace kiln::driver
