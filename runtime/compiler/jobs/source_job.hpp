// What the C++ front end is asked to compile and what it hands back. No Clang type appears here.
#pragma once

#include <string>
#include <vector>

namespace kiln::program {

struct source_job {
  std::string text;
  std::string name;
  /// `#define` lines. They follow the prelude, so that a macro called `N` or `T` cannot break it.
  std::string definitions;
  std::vector<std::string> flags;
};

struct source_result {
  std::string record; ///< Empty if the text did not compile.
  std::string diagnostics;
  /// Every path at which the compiler looked for a file, whether or not it found one.
  std::vector<std::string> paths;
};

} // namespace kiln::program

// The exports of libkiln-rtc. Thread-safe.
extern "C" {
[[gnu::visibility("default")]] void kiln_rtc_compile(const kiln::program::source_job& job,
                                                     kiln::program::source_result& result);

/// Writes the installation's precompiled prelude. Sets `diagnostics` if it fails.
[[gnu::visibility("default")]] void kiln_rtc_write_prelude(std::string& diagnostics);
}
