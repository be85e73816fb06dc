// Where this installation's files are, and where its toolchain is.
#include "base/paths.hpp"

#include <climits>
#include <cstdlib>
#include <link.h>
#include <span>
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

std::optional<loaded_binary> binary_at(const void* address) {
  struct search {
    std::uintptr_t address;
    loaded_binary last;
  } state{reinterpret_cast<std::uintptr_t>(address)};
  const auto visit = [](dl_phdr_info* binary, std::size_t, void* data) -> int {
    auto& [wanted, last] = *static_cast<search*>(data);
    last = {binary->dlpi_name, last.position + 1};
    for (const Elf64_Phdr& segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD &&
          wanted - binary->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        return 1;
      }
    }
    return 0;
  };
  return dl_iterate_phdr(visit, &state) != 0 ? std::optional(state.last) : std::nullopt;
}

std::string binary_holding(void* address) {
  const std::optional<loaded_binary> binary = binary_at(address);
  const char* name = binary && binary->name[0] != '\0' ? binary->name : "/proc/self/exe";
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
