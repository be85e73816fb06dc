// The flags with which kiln++ and the run-time compiler find the same headers.
#include "base/compiler_flags.hpp"

#include "base/paths.hpp"

namespace kiln {

std::string clang_path() { return toolchain_prefix() + "/bin/clang++"; }

std::vector<std::string> standard_library_flags() {
  // conda-forge's Clang sees only a sysroot of its own, where users expect their system's headers
  // and libraries. Where the system has a C library to build against, use that one, with the
  // toolchain's libstdc++.
  const std::string gcc = toolchain_prefix() + "/" KILN_TOOLCHAIN_GCC;
  if (std::string_view(KILN_TOOLCHAIN_GCC).empty() || !path_exists("/usr/include/stdio.h")) {
    return {};
  }
  return {"--no-default-config", "--sysroot=/", "--gcc-install-dir=" + gcc};
}

std::vector<std::string> sycl_flags() {
  return {"-isystem", install_prefix() + "/include", "-D__KILN__=1",
          "-DSYCL_LANGUAGE_VERSION=202012L"};
}

} // namespace kiln
