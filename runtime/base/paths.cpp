// Where this installation's files are, and where its toolchain is.
#include "base/paths.hpp"

#include <climits>
#include <cstdlib>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace kiln {
namespace {

/// conda shortens such paths inside the installed binary, so neither their length nor their bytes
/// may be folded into the code.
std::string built_in_path(const char* path) {
  const char* const volatile opaque = path;
  return opaque;
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::string moved(const std::string& path, const std::string& from, const std::string& to) {
  return path.starts_with(from) && path[from.size()] == '/' ? to + path.substr(from.size()) : path;
}

} // namespace

std::string binary_holding(void* address) {
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const bool is_library = map != nullptr && map->l_name[0] != '\0';
  const char* name = is_library ? map->l_name : "/proc/self/exe";
  char resolved[PATH_MAX];
  return realpath(name, resolved) != nullptr ? resolved : name;
}

const std::string& install_prefix() {
  static const auto* const prefix =
      new std::string(parent_of(parent_of(binary_holding(reinterpret_cast<void*>(&parent_of)))));
  return *prefix;
}

bool is_bundle() {
  static const bool is_marked = path_exists(install_prefix() + bundled::marker);
  return is_marked;
}

const std::string& toolchain_prefix() {
  static const auto* const prefix =
      new std::string(is_bundle() ? install_prefix() : built_in_path(KILN_TOOLCHAIN_PREFIX));
  return *prefix;
}

std::string spirv_translator_path() {
  return is_bundle() ? install_prefix() + bundled::spirv_translator
                     : built_in_path(KILN_SPIRV_TRANSLATOR);
}

std::string to_portable(const std::string& path) {
  return moved(path, install_prefix(), portable_prefix);
}

std::string from_portable(const std::string& path) {
  return moved(path, portable_prefix, install_prefix());
}

bool path_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

} // namespace kiln
