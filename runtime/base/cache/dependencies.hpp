// The files that a cache entry was compiled from, and whether they are still the same.
#pragma once

#include "base/format/serial.hpp"

#include <ctime>
#include <optional>

namespace kiln::cache {

/// Changes when the file does; cheap, as it looks only at the size and the time of change.
format::digest file_stamp(const std::string& path);

/// A file that was looked for and not found counts too.
struct dependency {
  std::string path;
  format::digest state;
};

/// Make one before the compiler starts.
class dependency_recorder {
public:
  dependency_recorder() { clock_gettime(CLOCK_REALTIME, &started_); }

  /// Nothing if a file has changed meanwhile: the compiler may have read what was there before.
  std::optional<std::vector<dependency>> finish(const std::vector<std::string>& paths) const;

private:
  timespec started_{};
};

/// Null if none has.
const dependency* first_changed(const std::vector<dependency>& files);

} // namespace kiln::cache

template <>
struct kiln::format::layout<kiln::cache::dependency> {
  static void visit(auto& archive, auto& file) { archive(file.path, file.state); }
};
