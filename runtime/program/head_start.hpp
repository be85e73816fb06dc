// Loads, while a program starts, the kernels that it launched the last time that it ran.
//
// A GPU's driver takes far longer to load a binary than to launch it, and the program has other
// things to do before its first launch.
#pragma once

#include "base/cache/disk_cache.hpp"
#include "program/executable.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <optional>

namespace kiln::program {

/// One for each device, which lives until the process ends. Thread-safe.
class head_start {
public:
  /// Loads a kernel's entry of the cache, or gives null.
  using entry_loader = std::function<std::unique_ptr<executable>(std::string_view entry)>;

  /// `list` is the key under which this program's kernels are listed. False if it has not run
  /// before.
  bool read_list(const format::digest& list);
  /// In the background.
  void load_listed(entry_loader load);

  /// As the disk cache's `load`. The first time, a listed kernel's entry and its tuning profile are
  /// what was read ahead: a launch should not wait for the disk.
  cache::disk_cache::lookup read(const format::digest& key);
  /// Notes for the next run that this one needs the code. Returns it, if it has been loaded.
  std::unique_ptr<executable> take(const format::digest& key);

private:
  std::mutex mutex_;
  std::optional<format::digest> list_;
  std::vector<format::digest> listed_;
  std::vector<format::digest> used_;
  std::map<format::digest, cache::disk_cache::lookup> read_ahead_;
  std::map<format::digest, std::unique_ptr<executable>> loaded_;
};

} // namespace kiln::program
