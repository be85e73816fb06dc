// Reads and writes whole files.
#include "base/files.hpp"

#include "base/stopwatch.hpp"
#include "base/text.hpp"

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace kiln {
namespace {

int base_of(const descriptor* folder) { return folder != nullptr ? folder->get() : AT_FDCWD; }

} // namespace

descriptor above_standard_streams(descriptor file) {
  return !file || file.get() > STDERR_FILENO
             ? std::move(file)
             : descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

descriptor open_to_read(const std::string& path, const descriptor* folder) {
  return descriptor(openat(base_of(folder), path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::optional<std::string> read_all(const descriptor& file, std::size_t limit) {
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) {
    return std::nullopt;
  }
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  std::string bytes(std::min<std::size_t>(status.st_size, limit), '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(file.get(), &bytes[done], bytes.size() - done, done);
    if (count == 0) {
      bytes.resize(done);
    } else if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return bytes;
}

bool write_all(const descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

bool replace_file(const std::string& path, std::string_view bytes, unsigned mode,
                  const descriptor* folder) {
  const int base = base_of(folder);
  const std::string temporary =
      concat(path, ".", syscall(SYS_gettid), ".", monotonic_nanoseconds(), ".tmp");
  const descriptor file(
      openat(base, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file) {
    return false;
  }
  if (write_all(file, bytes) && renameat(base, temporary.c_str(), base, path.c_str()) == 0) {
    return true;
  }
  const int cause = errno;
  unlinkat(base, temporary.c_str(), 0);
  errno = cause;
  return false;
}

void make_folders(const std::string& path, unsigned mode) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), mode);
  }
}

} // namespace kiln
