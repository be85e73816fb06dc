// kiln++: runs Clang with Kiln's plugin, headers and library.
#include "command_line.hpp"
#include "dpcpp.hpp"

#include "base/paths.hpp"
#include "base/process.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <unistd.h>

namespace {

[[noreturn]] void execute(const std::vector<std::string>& command) {
  execv(command[0].c_str(), kiln::argument_vector(command).data());
  throw std::runtime_error("cannot run " + command[0] + ": " + std::strerror(errno) +
                           "; 'kiln doctor' checks the installation");
}

} // namespace

int main(int argc, char** argv) {
  try {
    kiln::driver::command_line user =
        kiln::driver::parse({argv + 1, argv + argc}, kiln::driver::is_dpcpp_name(argv[0]));
    if (kiln::driver::optimizes_by_default(argv[0]) && !user.chooses_level) {
      user.arguments.insert(user.arguments.begin(), "-O2");
    }
    if (user.emit_codelet) {
      user.arguments.insert(user.arguments.begin(),
                            {kiln::install_prefix() + "/bin/kiln", "emit-codelet"});
      execute(user.arguments);
    }
    if (user.prints_version) {
      std::puts("kiln++ " KILN_VERSION);
      std::fflush(stdout);
    }
    execute(clang_command(user));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln++: error: %s\n", error.what());
    return 1;
  }
}
