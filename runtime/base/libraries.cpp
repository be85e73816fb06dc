// Loads the libraries that use LLVM into a process that may hold another release of it.
#include "base/libraries.hpp"

#include "base/paths.hpp"

#include <dlfcn.h>

namespace kiln {
namespace {

/// A shared libLLVM has versioned symbols, which keep releases apart. A copy that was linked into
/// the program or into another library has none, and would capture every call to LLVM.
bool exports_embedded_llvm() {
  void* constructor = dlsym(RTLD_DEFAULT, "_ZN4llvm11LLVMContextC1Ev");
  return constructor != nullptr &&
         binary_holding(constructor).find("/libLLVM") == std::string::npos;
}

} // namespace

void* open_library(const std::string& path) {
  // Deep binding also bypasses a program's own malloc, so sanitizers refuse it.
  const bool binds_deeply =
      exports_embedded_llvm() && dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") == nullptr;
  // Lazy binding saves resolving tens of thousands of LLVM's symbols that are never called.
  return dlopen(path.c_str(),
                RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE | (binds_deeply ? RTLD_DEEPBIND : 0));
}

} // namespace kiln
