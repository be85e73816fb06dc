// Gives a text the headers that it gets without asking, precompiled if that can be done.
#pragma once

#include "text/session.hpp"

#include <optional>

namespace kiln::rtc {

// The ways to get them, fastest first. A text is compiled with the next if one cannot be read.

/// The installation's. Nothing if the job has a flag that would change it.
std::optional<clang_setup> installed_prelude(const program::source_job& job);
/// One for the job's flags, from the disk cache, where it is put if need be.
std::optional<clang_setup> cached_prelude(const program::source_job& job);
clang_setup parsed_prelude(const program::source_job& job);

/// Clang refuses a precompiled header under other floating-point options, though it applies them
/// only as it generates code. So they are kept back while the installation's prelude is read.
class float_options {
public:
  /// Returns the macros that they stand for.
  std::string keep_back(clang::LangOptions& language);
  void restore(clang::LangOptions& language) const;

private:
  bool is_fast_ = false;
  bool is_finite_ = false;
  bool is_unsafe_ = false;
  std::optional<clang::LangOptions::ComplexRangeKind>
      complex_range_; ///< Set if they are kept back.
};

/// Writes the installation's precompiled preludes. Returns the diagnostics if that fails.
std::optional<std::string> write_preludes();

} // namespace kiln::rtc
