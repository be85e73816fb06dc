// The cache on disk: one self-checking file for each key, shared by any number of processes.
#include "base/cache/disk_cache.hpp"

#include "base/format/envelope.hpp"
#include "base/format/serial.hpp"
#include "base/paths.hpp"
#include "base/settings.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <mutex>
#include <pwd.h>
#include <sys/stat.h>
#include <vector>

namespace kiln::cache {
namespace {

constexpr format::envelope_kind entry_kind{"KILNCACH", 1, "a cache entry"};
constexpr std::string_view entry_suffix = ".kiln";
constexpr std::size_t key_digits = 32;
constexpr std::uint64_t default_max_mb = 1024;
constexpr double longest_claim_seconds = 10;

/// This file is one byte long for each block of entries. Appending is atomic, so it counts for all
/// processes without a lock, and nobody lists the folder until it says that the cache is full. It
/// is only a hint: if it is lost, the next store measures the folder again.
constexpr const char* usage_file = "usage";
constexpr std::uint64_t block_bytes = 1024;
/// Claims are locks on single bytes of this empty file.
constexpr const char* claims_file = "claims";

std::string entry_name(const format::digest& key) {
  return concat(format::to_hex(key), entry_suffix);
}

std::uint64_t blocks(std::uint64_t bytes) { return (bytes + block_bytes - 1) / block_bytes; }

std::string standard_folder() {
  if (!settings::get().cache_dir.empty()) {
    return settings::get().cache_dir;
  }
  if (const char* xdg = std::getenv("XDG_CACHE_HOME"); xdg != nullptr && xdg[0] == '/') {
    return concat(xdg, "/kiln");
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && home[0] != '\0') {
    return concat(home, "/.cache/kiln");
  }
  passwd user{};
  passwd* found = nullptr;
  std::vector<char> room(16384);
  getpwuid_r(geteuid(), &user, room.data(), room.size(), &found);
  return found != nullptr ? concat(user.pw_dir, "/.cache/kiln") : "";
}

std::uint64_t standard_limit() {
  const std::string& text = settings::get().cache_max_mb;
  std::uint32_t megabytes = default_max_mb;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
  if (!text.empty() && (error != std::errc{} || *end != '\0')) {
    megabytes = default_max_mb;
    std::fprintf(stderr, "kiln: KILN_CACHE_MAX_MB='%s' is not a whole number; using %u\n",
                 text.c_str(), megabytes);
  }
  return std::uint64_t{megabytes} << 20;
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

struct listed_entry {
  std::string name;
  std::uint64_t bytes;
  std::pair<std::int64_t, std::int64_t> used;
};

/// Includes what a killed writer left behind, which ages and is evicted like any entry.
std::vector<listed_entry> list_entries(const descriptor& folder) {
  std::vector<listed_entry> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openat(folder.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)), closedir);
  while (const dirent* file = listing != nullptr ? readdir(listing.get()) : nullptr) {
    const std::string_view name = file->d_name;
    struct stat status{};
    if (name.find(entry_suffix) == key_digits &&
        fstatat(folder.get(), file->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      entries.push_back({std::string(name),
                         static_cast<std::uint64_t>(status.st_size),
                         {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
    }
  }
  return entries;
}

/// Returns the blocks that are left.
std::uint64_t evict_down_to(const descriptor& folder, std::uint64_t max_blocks) {
  std::vector<listed_entry> entries = list_entries(folder);
  std::ranges::sort(entries, std::greater{}, &listed_entry::used);
  std::uint64_t seen = 0;
  std::uint64_t kept = 0;
  for (const listed_entry& entry : entries) {
    seen += blocks(entry.bytes);
    if (seen <= max_blocks) {
      kept = seen;
    } else {
      unlinkat(folder.get(), entry.name.c_str(), 0);
    }
  }
  return kept;
}

void account_for(const descriptor& folder, std::uint64_t bytes, std::uint64_t max_bytes) {
  const descriptor counter(openat(folder.get(), usage_file,
                                  O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600));
  const bool counted = counter && write_all(counter, std::string(blocks(bytes), '\0'));
  const auto total = counted ? static_cast<std::uint64_t>(lseek(counter.get(), 0, SEEK_CUR)) : 0;
  // The counter takes room too.
  const std::uint64_t max_blocks = max_bytes / (block_bytes + 1);
  if (total <= blocks(bytes) || total > max_blocks) {
    // Leaving a tenth free keeps a full cache from being listed at every store.
    const std::uint64_t kept = evict_down_to(folder, max_blocks - max_blocks / 10);
    std::ignore = ftruncate(counter.get(), static_cast<off_t>(kept));
  }
}

/// The file system's own clock is too coarse to order entries that are used in quick succession.
void mark_used(const descriptor& folder, const std::string& name) {
  timespec times[2] = {{0, UTIME_OMIT}, {}};
  clock_gettime(CLOCK_REALTIME, &times[1]);
  utimensat(folder.get(), name.c_str(), times, 0);
}

/// The file is read and not mapped: on NFS, another machine's eviction would then raise SIGBUS.
disk_cache::lookup open_entry(std::optional<std::string> file, const format::digest& key) {
  const auto entry =
      std::make_shared<std::pair<std::string, std::string_view>>(std::move(file).value_or(""), "");
  std::string_view bytes = entry->first;
  std::string_view& value = entry->second;
  format::envelope opened;
  if (const std::string why = format::unseal(entry_kind, bytes, opened); !why.empty()) {
    return {nullptr, concat("its cache entry was refused (", why, ")")};
  }
  format::digest stored_key{};
  if (!format::deserialize(opened.payload, stored_key, value) || stored_key != key) {
    return {nullptr, "its cache entry belongs to another key"};
  }
  return {{entry, &value}, {}};
}

} // namespace

disk_cache::disk_cache(std::string folder, std::uint64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes) {}

const disk_cache& disk_cache::standard() {
  static const auto* const cache = new disk_cache(standard_folder(), standard_limit());
  return *cache;
}

descriptor disk_cache::open_folder(bool create, std::string& problem) const {
  if (folder_.empty() || max_bytes_ == 0) {
    problem = folder_.empty() ? "there is no home folder for the cache" : "the cache is turned off";
    return descriptor();
  }
  const auto try_open = [&] {
    return descriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  };
  descriptor folder = try_open();
  if (!folder && create) {
    make_folders(folder_, 0700);
    folder = try_open();
  }
  struct stat status{};
  if (!folder || fstat(folder.get(), &status) != 0) {
    problem = errno == ENOENT ? "" : concat("cannot open ", folder_, ": ", std::strerror(errno));
    return descriptor();
  }
  if (!is_private(status)) {
    // Entries are code that this process will run.
    problem = concat(folder_, " is not trusted, because another user can write to it");
    static std::once_flag warned;
    std::call_once(warned, [&] {
      std::fprintf(stderr, "kiln: not caching: %s; make it yours and run 'chmod go-w' on it\n",
                   problem.c_str());
    });
    return descriptor();
  }
  return folder;
}

std::string disk_cache::problem() const {
  std::string problem;
  open_folder(false, problem);
  return problem;
}

disk_cache::lookup disk_cache::load(const format::digest& key) const {
  lookup own = load_own(key);
  if (!own.value && is_bundle()) {
    // These entries are as trusted as the libraries beside them, whoever owns them.
    const std::string path = concat(install_prefix(), bundled::cache, '/', entry_name(key));
    if (lookup shipped = open_entry(read_file(path), key); shipped.value) {
      return shipped;
    }
  }
  return own;
}

disk_cache::lookup disk_cache::load_own(const format::digest& key) const {
  std::string problem;
  const descriptor folder = open_folder(false, problem);
  const std::string name = entry_name(key);
  const descriptor file = folder ? open_to_read(name, &folder) : descriptor();
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    return {nullptr, problem.empty() ? "not in the cache" : problem};
  }
  if (!is_private(status)) {
    return {nullptr, "another user can write to its cache entry"};
  }
  lookup found = open_entry(read_all(file, max_bytes_), key);
  if (found.value) {
    mark_used(folder, name);
  }
  return found;
}

void disk_cache::store(const format::digest& key, std::string_view value) const {
  std::string problem;
  const descriptor folder = open_folder(true, problem);
  const std::string bytes = format::seal(entry_kind, format::serialize(key, value));
  const std::string name = entry_name(key);
  if (folder && bytes.size() < max_bytes_ / 2 && replace_file(name, bytes, 0600, &folder)) {
    mark_used(folder, name);
    account_for(folder, bytes.size(), max_bytes_);
  }
}

descriptor disk_cache::claim(const format::digest& key) const {
  std::string problem;
  const descriptor folder = open_folder(true, problem);
  descriptor claims(
      folder ? openat(folder.get(), claims_file, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0600)
             : -1);
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_start = static_cast<off_t>(key[0] >> 2);
  lock.l_len = 1;
  const stopwatch waited;
  while (claims && fcntl(claims.get(), F_OFD_SETLK, &lock) != 0 &&
         (errno == EAGAIN || errno == EACCES) && waited.seconds() < longest_claim_seconds) {
    usleep(1000);
  }
  return claims;
}

disk_cache::usage disk_cache::measure() const {
  std::string problem;
  usage total;
  for (const listed_entry& entry : list_entries(open_folder(false, problem))) {
    ++total.entries;
    total.bytes += entry.bytes;
  }
  return total;
}

void disk_cache::clear() const {
  std::string problem;
  const descriptor folder = open_folder(false, problem);
  for (const listed_entry& entry : list_entries(folder)) {
    unlinkat(folder.get(), entry.name.c_str(), 0);
  }
  unlinkat(folder.get(), usage_file, 0);
}

} // namespace kiln::cache
