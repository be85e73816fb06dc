// Precompiles <sycl/sycl.hpp> in memory, and notes everything that could have made it different.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInvocation;
}

namespace kiln::plugin {

struct precompiled_header {
  std::string_view bytes; ///< In `storage`.
  /// Every identifier that the preprocessor saw, with a space before and after each. A macro with
  /// another name would have changed nothing.
  std::string identifiers;
  /// Likewise, the macros that the headers leave defined.
  std::string macros;
  /// Likewise, the functions and variables that they declare in the global namespace.
  std::string globals;
  /// What the headers include or test for, as they spell it.
  std::vector<std::string> header_names;
  std::shared_ptr<const void> storage;
};

/// `paths` receives every file that Clang looked for, found or not. Gives nothing after an error,
/// which it leaves to the ordinary compilation to report.
std::optional<precompiled_header> precompile_sycl(const clang::CompilerInvocation& options,
                                                  std::vector<std::string>& paths);

} // namespace kiln::plugin
