// The cache on disk: one self-checking file for each key, shared by any number of processes.
//
// Nothing here throws or waits for ever. Whatever goes wrong is a miss, or an entry not stored.
#pragma once

#include "base/files.hpp"
#include "base/format/hash.hpp"

#include <cstdint>
#include <memory>

namespace kiln::cache {

class disk_cache {
public:
  /// An empty folder or a limit of zero turns the cache off.
  disk_cache(std::string folder, std::uint64_t max_bytes);

  /// The one that KILN_CACHE_DIR and KILN_CACHE_MAX_MB describe.
  static const disk_cache& standard();

  struct lookup {
    std::shared_ptr<const std::string_view> value; ///< It owns the bytes. Null for a miss.
    std::string why_missed;
  };

  /// A hit makes the entry the most recently used. A bundle also has the entries that came with it.
  lookup load(const format::digest& key) const;

  /// Evicts the least recently used entries if the cache is then over its limit.
  void store(const format::digest& key, std::string_view value) const;

  /// Waits, for a limited time, while another process holds a claim on `key`. Whoever is about to
  /// make an entry claims it and looks again, so a job's ranks do not all compile the same kernel.
  /// The claim ends with the result, or with the process.
  [[nodiscard]] descriptor claim(const format::digest& key) const;

  struct usage {
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
  };

  usage measure() const;
  /// Removes the cache's entries, and nothing else that the folder may hold.
  void clear() const;

  const std::string& folder() const { return folder_; }
  std::uint64_t max_bytes() const { return max_bytes_; }
  /// Why the folder cannot be used; empty if it can, or has yet to be created.
  std::string problem() const;

private:
  lookup load_own(const format::digest& key) const;
  descriptor open_folder(bool create, std::string& problem) const;

  std::string folder_;
  std::uint64_t max_bytes_;
};

} // namespace kiln::cache
