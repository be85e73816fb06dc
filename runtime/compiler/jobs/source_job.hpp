// What the C++ front end is asked to compile and what it hands back. No Clang type appears here.
//
// The front end is a program, `kiln-rtc`. With a socket as its input, `kiln-rtc serve` answers each
// message (base/channel.hpp) of a `source_job` and a working folder with one of a `source_result`.
// `kiln-rtc prelude` writes the installation's precompiled preludes.
#pragma once

#include "base/abi.hpp"
#include "base/format/serial.hpp"
#include "base/paths.hpp"

#include <kiln/abi/arguments.hpp>

#include <string>
#include <vector>

namespace kiln::program {

inline std::string front_end_path() { return install_prefix() + "/libexec/kiln-rtc"; }

/// A file that exists only in memory.
struct source_header {
  std::string name;
  std::string text;
};

/// The data of a variable that the text only declares.
struct source_constant {
  std::string name;
  abi::scalar_kind scalar = abi::scalar_kind::none; ///< Of an element.
  std::uint64_t element_size = 0;
  std::string bytes;
};

/// Codelets to join into one, whose function calls each of theirs in turn.
struct sequence_job {
  std::string function; ///< As the linker knows it. Empty unless this is the job.
  std::vector<std::string> records;
  std::vector<std::string> definitions; ///< Which export of each record stands for `function`.
};

/// A codelet with kernel templates stores its job, so these fields never change.
struct source_job {
  std::string text;
  std::string name;
  /// `#define` lines. They follow the prelude, so that a macro called `N` or `T` cannot break it.
  std::string definitions;
  std::vector<std::string> flags;
  /// The program's CPATH and CPLUS_INCLUDE_PATH.
  std::string cpath;
  std::string cplus_include_path;
  bool is_cuda = false;
  std::vector<source_header> headers;
  /// What stands in for the files at these paths: the text's own headers, as they first were.
  std::vector<source_header> files;
  std::vector<source_constant> constants;
  /// If not empty, the one kernel to make, as C++ names it. Otherwise all that the text defines.
  std::string kernel;
  sequence_job sequence;
};

struct source_result {
  std::string record; ///< Empty if the text did not compile.
  std::string diagnostics;
  /// Every path at which the compiler looked for a file, whether or not it found one.
  std::vector<std::string> paths;
};

} // namespace kiln::program

template <>
struct kiln::format::layout<kiln::program::source_header> {
  static void visit(auto& archive, auto& header) { archive(header.name, header.text); }
};

template <>
struct kiln::format::layout<kiln::program::source_constant> {
  static void visit(auto& archive, auto& constant) {
    archive(constant.name, constant.scalar, constant.element_size, constant.bytes);
  }
};

template <>
struct kiln::format::layout<kiln::program::source_job> {
  static void visit(auto& archive, auto& job) {
    auto& [text, name, definitions, flags, cpath, cplus_include_path, is_cuda, headers, files,
           constants, kernel, sequence] = job;
    archive(text, name, definitions, flags, cpath, cplus_include_path, is_cuda, headers, files,
            constants, kernel, sequence.function, sequence.records, sequence.definitions);
  }
};

template <>
struct kiln::format::layout<kiln::program::source_result> {
  static void visit(auto& archive, auto& result) {
    archive(result.record, result.diagnostics, result.paths);
  }
};
