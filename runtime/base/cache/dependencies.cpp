// The files that a cache entry was compiled from, and whether they are still the same.
#include "base/cache/dependencies.hpp"

#include "base/files.hpp"
#include "base/paths.hpp"

#include <algorithm>
#include <array>
#include <sys/stat.h>

namespace kiln::cache {
namespace {

bool is_installed(const std::string& path) {
  const auto is_under = [&](const char* folder) {
    return path.starts_with(install_prefix() + folder);
  };
  // A bundle may also hold the application's headers.
  if (is_bundle() && is_under("/")) {
    return std::ranges::any_of(std::array{"/lib/kiln/", "/include/sycl/", "/include/kiln/"},
                               is_under);
  }
  return path.starts_with("/usr/") || path.starts_with(toolchain_prefix() + "/") ||
         is_under("/lib/");
}

/// A user's header is read, as it may be rewritten within one tick of the clock. Installed files
/// are many and large, and only a package manager changes them.
format::digest state_of(const std::string& path) {
  if (is_installed(path)) {
    return file_stamp(path);
  }
  constexpr std::size_t most_read = std::size_t{16} << 20; // `__has_include` may name any file.
  const std::optional<std::string> contents = read_all(open_to_read(path), most_read);
  if (contents && contents->size() == most_read) {
    return file_stamp(path);
  }
  return format::hash_values(path_exists(path), contents.value_or(""));
}

bool changed_since(const std::string& path, const timespec& moment) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
             std::pair(moment.tv_sec, moment.tv_nsec);
}

} // namespace

format::digest file_stamp(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return {};
  }
  // Copying a bundle changes its times.
  if (is_bundle() && path != to_portable(path)) {
    return format::hash_values(status.st_size);
  }
  return format::hash_values(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::optional<std::vector<dependency>>
dependency_recorder::finish(const std::vector<std::string>& paths) const {
  std::vector<dependency> files;
  for (const std::string& path : paths) {
    files.push_back({to_portable(path), state_of(path)});
    if (changed_since(path, started_)) {
      return std::nullopt;
    }
  }
  return files;
}

const dependency* first_changed(const std::vector<dependency>& files) {
  const auto found = std::ranges::find_if(files, [](const dependency& file) {
    return state_of(from_portable(file.path)) != file.state;
  });
  return found != files.end() ? &*found : nullptr;
}

} // namespace kiln::cache
