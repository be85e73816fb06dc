// Loads, while a program starts, the kernels that it launched the last time that it ran.
//
// A GPU's driver takes far longer to load a binary than to launch it, and the program has other
// things to do before its first launch.
#pragma once

#include "base/format/hash.hpp"
#include "program/executable.hpp"

#include <functional>
#include <mutex>
#include <optional>

namespace kiln::program {

/// One for each device, which lives until the process ends. Thread-safe.
class head_start {
public:
  /// Loads the cache's entry of a key, or gives null.
  using entry_loader = std::function<std::unique_ptr<executable>(const format::digest&)>;

  /// `list` is the key under which this program's kernels are listed. False if it has not run
  /// before.
  bool read_list(const format::digest& list);
  /// In the background.
  void load_listed(entry_loader load);

  /// Notes for the next run that this one needs the code. Returns it, if it has been loaded.
  std::unique_ptr<executable> take(const format::digest& key);

private:
  std::mutex mutex_;
  std::optional<format::digest> list_;
  std::vector<format::digest> listed_;
  std::vector<format::digest> used_;
  std::vector<std::pair<format::digest, std::unique_ptr<executable>>> loaded_;
};

} // namespace kiln::program
