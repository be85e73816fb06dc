// The timeline that KILN_TRACE asks for, in the JSON format that Perfetto opens.
#include "base/trace.hpp"

#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/syscall.h>

namespace kiln {
namespace {

std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') {
      json += '\\';
    }
    json += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
  }
  return json + '"';
}

std::string microseconds(std::uint64_t nanoseconds) {
  return concat(nanoseconds / 1000, ".", std::to_string(1000 + nanoseconds % 1000).substr(1));
}

class trace_file {
public:
  explicit trace_file(const std::string& path)
      : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (!file_ || !write_all(file_, concat("[", ending))) {
      std::fprintf(stderr, "kiln: cannot write the trace '%s': %s\n", path.c_str(),
                   std::strerror(errno));
    }
  }

  void add(const std::string& fields, std::string_view track) {
    const std::lock_guard lock(mutex_);
    append(fields, track.empty() ? syscall(SYS_gettid) : row_for(track));
  }

private:
  static constexpr std::string_view ending = "\n]\n";

  long row_for(std::string_view track) {
    constexpr long above_thread_ids = 1L << 24;
    const auto [row, is_new] =
        rows_.try_emplace(std::string(track), above_thread_ids + static_cast<long>(rows_.size()));
    if (is_new) {
      append(concat(R"("ph":"M","name":"thread_name","args":{"name":)", quoted(track), "}"),
             row->second);
    }
    return row->second;
  }

  /// Each event overwrites the closing bracket and adds it again, so the file is always valid.
  void append(const std::string& fields, long row) {
    lseek(file_.get(), -static_cast<off_t>(ending.size()), SEEK_END);
    std::ignore = write_all(file_, concat(std::exchange(separator_, ","), "\n{", fields,
                                          ",\"pid\":", getpid(), ",\"tid\":", row, "}", ending));
  }

  std::mutex mutex_;
  descriptor file_;
  const char* separator_ = "";
  std::map<std::string, long> rows_;
};

} // namespace

bool is_tracing() {
  static const bool is_on = !settings::get().trace.empty();
  return is_on;
}

void trace_event(std::string_view category, std::string_view name, std::uint64_t start,
                 std::uint64_t end, std::string_view track) {
  if (!is_tracing()) {
    return;
  }
  static auto* const file = new trace_file(settings::get().trace);
  file->add(concat(R"("ph":"X","cat":)", quoted(category), ",\"name\":", quoted(name),
                   ",\"ts\":", microseconds(start), ",\"dur\":", microseconds(end - start)),
            track);
}

} // namespace kiln
