// Reads and writes whole files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unistd.h>
#include <utility>

namespace kiln {

/// Owns a file descriptor. Negative means none.
class descriptor {
public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  int get() const { return number_; }
  /// Gives it up without closing it.
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_;
};

/// The same file under a number above 2. A program that has closed its standard streams may still
/// write to their numbers, and a child gets its own there.
descriptor above_standard_streams(descriptor file);

/// Opens without waiting, as it would on a pipe. `folder` is where a relative `path` starts.
descriptor open_to_read(const std::string& path, const descriptor* folder = nullptr);

/// Up to `limit` bytes of a regular file. Otherwise nothing, with errno set.
std::optional<std::string> read_all(const descriptor& file,
                                    std::size_t limit = std::size_t{1} << 32);

inline std::optional<std::string> read_file(const std::string& path) {
  return read_all(open_to_read(path));
}

/// Sets errno if it fails.
[[nodiscard]] bool write_all(const descriptor& file, std::string_view bytes);

/// Writes under a unique name that ends in ".tmp" and renames, so that nobody ever reads a part.
/// Sets errno if it fails.
[[nodiscard]] bool replace_file(const std::string& path, std::string_view bytes, unsigned mode,
                                const descriptor* folder = nullptr);

/// Creates `path` and its missing parents. Whether that worked shows when it is used.
void make_folders(const std::string& path, unsigned mode);

} // namespace kiln
