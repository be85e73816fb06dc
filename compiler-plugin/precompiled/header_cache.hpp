// Starts a compilation from a precompiled <sycl/sycl.hpp> in the cache, where that changes nothing.
#pragma once

namespace clang {
class CompilerInstance;
}

namespace kiln::plugin {

/// Call it before Clang reads any source. Whatever is in doubt leaves the compilation as it was.
void use_precompiled_sycl(clang::CompilerInstance& compiler);

} // namespace kiln::plugin
