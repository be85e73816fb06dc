// The libraries that hold LLVM, which are loaded only when something must be compiled.
#include "program/modules.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format/serial.hpp"
#include "base/lifecycle/exit.hpp"
#include "base/lifecycle/late_destructors.hpp"
#include "base/lifecycle/libraries.hpp"
#include "base/paths.hpp"
#include "base/settings.hpp"
#include "jobs/source_job.hpp"

#include <dlfcn.h>

namespace kiln::program {
namespace {

std::string module_path(const char* name) {
  return concat(install_prefix(), "/lib/lib", name, ".so");
}

std::string llvm_path() {
  return is_bundle() ? install_prefix() + bundled::llvm : KILN_LLVM_LIBRARY;
}

std::string find_libdevice() {
  if (!settings::get().libdevice.empty()) {
    return settings::get().libdevice;
  }
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  for (const std::string& prefix :
       {toolchain_prefix(), variable("CUDA_HOME"), variable("CUDA_PATH"),
        std::string("/usr/local/cuda"), std::string("/usr/lib/cuda")}) {
    if (std::string path = prefix + "/nvvm/libdevice/libdevice.10.bc"; path_exists(path)) {
      return path;
    }
  }
  return {};
}

} // namespace

void* load_from_module(const char* name, const char* symbol) {
  void* library = open_library(module_path(name));
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr) {
    fail(errc::build, "Kiln's compiler cannot be loaded: ", dlerror(),
         "; 'kiln doctor' checks the installation");
  }
  return address;
}

void preload_module(const char* name) { open_library(module_path(name)); }

void check_llvm_is_whole() {
  void* llvm = is_exiting() ? dlopen(llvm_path().c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (llvm != nullptr && !has_late_destructors(dlsym(llvm, "LLVMContextCreate"))) {
    fail(errc::build, "nothing can be compiled while this program exits, because it loaded LLVM "
                      "before Kiln did, perhaps through OpenCL; launch the kernel once before");
  }
}

const format::digest& build_identity() {
  static const format::digest identity = [] {
    // A library's first page holds its build id, the linker's hash of all of it.
    constexpr std::size_t first_page = 4096;
    format::writer parts;
    for (const std::string& path :
         {module_path("kiln"), module_path("kiln-jit"), front_end_path(), llvm_path()}) {
      parts(read_all(open_to_read(path), first_page).value_or(""));
    }
    return format::hash_bytes(parts.bytes);
  }();
  return identity;
}

const std::string& libdevice_path() {
  static const auto* const path = new std::string(find_libdevice());
  return *path;
}

} // namespace kiln::program
