// Takes a kernel or a codelet from the disk cache, or else builds it and stores it there.
#pragma once

#include "base/cache/disk_cache.hpp"

#include <optional>

namespace kiln::program {

/// How one thing is loaded and built. It keeps the result, whichever way that came.
class recipe {
public:
  struct product {
    std::optional<std::string> entry; ///< Nothing if it must not be cached.
    std::string stages;               ///< For the log: where the time went.
  };

  virtual cache::disk_cache::lookup read(const format::digest& key) {
    return cache::disk_cache::standard().load(key);
  }
  /// Takes the result from a cache entry. Returns why it cannot, or else an empty string.
  virtual std::string load(std::string_view entry) = 0;
  /// Throws sycl::exception if it fails.
  virtual product build() = 0;

  /// For the trace.
  virtual const std::string& name() const = 0;
  /// For the log, once there is a result.
  virtual std::string describe() const = 0;

protected:
  ~recipe() = default;

  static constexpr const char* unknown_layout = "its cache entry has an unknown layout";
};

/// Returns why it missed, or else an empty string. A hit is counted, traced and logged.
std::string load_from_cache(const format::digest& key, recipe& wanted);

/// Of the processes that want one key at once, one builds and the others load what it stored.
void load_or_build(const format::digest& key, recipe& wanted);

} // namespace kiln::program
