// What the C++ front end is asked to compile and what it hands back. No Clang type appears here.
//
// The front end is a program, `kiln-rtc`. With a socket as its input, `kiln-rtc serve` answers each
// message (base/channel.hpp) of a `source_job` and a working folder with one of a `source_result`.
// `kiln-rtc prelude` writes the installation's precompiled prelude.
#pragma once

#include "base/format/serial.hpp"
#include "base/paths.hpp"

#include <string>
#include <vector>

namespace kiln::program {

inline std::string front_end_path() { return install_prefix() + "/libexec/kiln-rtc"; }

struct source_job {
  std::string text;
  std::string name;
  /// `#define` lines. They follow the prelude, so that a macro called `N` or `T` cannot break it.
  std::string definitions;
  std::vector<std::string> flags;
  /// The program's CPATH and CPLUS_INCLUDE_PATH.
  std::string cpath;
  std::string cplus_include_path;
};

struct source_result {
  std::string record; ///< Empty if the text did not compile.
  std::string diagnostics;
  /// Every path at which the compiler looked for a file, whether or not it found one.
  std::vector<std::string> paths;
};

} // namespace kiln::program

template <>
struct kiln::format::layout<kiln::program::source_job> {
  static void visit(auto& archive, auto& job) {
    auto& [text, name, definitions, flags, cpath, cplus_include_path] = job;
    archive(text, name, definitions, flags, cpath, cplus_include_path);
  }
};

template <>
struct kiln::format::layout<kiln::program::source_result> {
  static void visit(auto& archive, auto& result) {
    archive(result.record, result.diagnostics, result.paths);
  }
};
