// Reads the start of a source file, to see whether SYCL's headers can be read ahead of it.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace clang {
class CompilerInstance;
}

namespace kiln::plugin {

/// The names through which a file's text before `<sycl/sycl.hpp>` and that header could differ if
/// they changed places.
struct opening {
  /// The macros that the text defines or undefines. The headers must not mention one.
  std::set<std::string> macros;
  /// What its conditions test and its code declares. The headers must not define one as a macro.
  std::set<std::string> plain_names;
  /// What its code names without a qualifier. The headers must not have such a global function or
  /// variable.
  std::set<std::string> code_names;
};

/// Preprocesses the main file, without the standard headers, until it includes `<sycl/sycl.hpp>`.
/// Gives nothing if it never does, if it does so inside a declaration, or if a pragma or a
/// using-directive on the way could make the order matter.
std::optional<opening> read_opening(clang::CompilerInstance& compiler);

} // namespace kiln::plugin
