// Reads the start of a source file, to see whether SYCL's headers can be read ahead of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
}

namespace kiln::plugin {

/// If the main file comes to `<sycl/sycl.hpp>` before any code, the macros that it names on the
/// way. It may first include standard headers, define macros, and include headers of its own that
/// do no more than that. Nothing is preprocessed, so a condition other than an include guard ends
/// the search.
std::optional<std::vector<std::string>> macros_before_sycl(clang::CompilerInstance& compiler);

} // namespace kiln::plugin
