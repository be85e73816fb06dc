// The flags with which kiln++ and the run-time compiler find the same headers.
#include "base/compiler_flags.hpp"

#include "base/paths.hpp"
#include "base/text.hpp"

namespace kiln {

std::string clang_path() { return toolchain_prefix() + "/bin/clang++"; }

std::vector<std::string> standard_library_flags() {
  if (is_bundle()) {
    std::vector<std::string> flags{"--no-default-config", "-nostdinc"};
    for (const standard_headers& folder : standard_header_folders()) {
      flags.insert(flags.end(),
                   {"-Xclang", "-internal-isystem", "-Xclang",
                    concat(portable_prefix, bundled::standard_headers, '/', folder.name)});
    }
    return flags;
  }
  // conda-forge's Clang sees only a sysroot of its own, where users expect their system's headers
  // and libraries. Where the system has a C library to build against, use that one, with the
  // toolchain's libstdc++.
  const std::string gcc = toolchain_prefix() + "/" KILN_TOOLCHAIN_GCC;
  if (std::string_view(KILN_TOOLCHAIN_GCC).empty() || !path_exists("/usr/include/stdio.h")) {
    return {};
  }
  return {"--no-default-config", "--sysroot=/", "--gcc-install-dir=" + gcc};
}

std::string llvm_major_version() {
  const std::string version = KILN_LLVM_VERSION;
  return version.substr(0, version.find('.'));
}

std::vector<std::string> sycl_flags(const std::string& prefix) {
  return {"-isystem", prefix + "/include", "-D__KILN__=1", "-DSYCL_LANGUAGE_VERSION=202012L"};
}

std::vector<standard_headers> standard_header_folders() {
  const std::string triple = "x86_64-conda-linux-gnu";
  const std::string library = toolchain_prefix() + "/" KILN_TOOLCHAIN_GCC "/include/c++";
  return {{library, "c++"},
          {library + "/" + triple, "c++/" + triple},
          {library + "/backward", "c++/backward"},
          {toolchain_prefix() + "/lib/clang/" + llvm_major_version() + "/include", "clang"},
          {toolchain_prefix() + "/" + triple + "/sysroot/usr/include", "c"}};
}

} // namespace kiln
