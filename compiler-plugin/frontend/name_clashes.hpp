// Compiles a file without the standard headers of <sycl/sycl.hpp> if only they make it fail.
#pragma once

namespace clang {
class CompilerInstance;
}

namespace kiln::plugin {

/// A program may have its own global `y0`, `index` or `M_PI` as long as it includes no header that
/// declares them, and release 0.1.0's <sycl/sycl.hpp> included none. So at the file's first error,
/// this parses it without those headers. If that has no error, it compiles it so and ends the
/// process. Call it before anything changes the compilation's options.
void watch_for_name_clashes(clang::CompilerInstance& compiler);

} // namespace kiln::plugin
