// Turns C++ text into a codelet, from the disk cache or through the front end.
#include "program/source_cache.hpp"

#include "format/serial.hpp"
#include "program/disk_cache.hpp"
#include "program/modules.hpp"
#include "program/statistics.hpp"
#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/trace.hpp"

#include <algorithm>
#include <sys/stat.h>

namespace kiln::program {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{1} << 20;

struct dependency {
  std::string path;
  format::digest state;
};

} // namespace
} // namespace kiln::program

template <>
struct kiln::format::layout<kiln::program::dependency> {
  static void visit(auto& archive, auto& file) { archive(file.path, file.state); }
};

namespace kiln::program {
namespace {

/// A user's header is read, as it may be rewritten within one tick of the clock. Installed files
/// are many and large, and only a package manager changes them.
format::digest state_of(const std::string& path) {
  if (path.starts_with("/usr/") || path.starts_with(toolchain_prefix() + "/") ||
      path.starts_with(install_prefix() + "/lib/")) {
    return file_stamp(path);
  }
  const std::optional<std::string> contents = read_file(path);
  return format::hash_values(path_exists(path), contents.value_or(""));
}

bool changed_since(const std::string& path, const timespec& moment) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >
             std::pair(moment.tv_sec, moment.tv_nsec);
}

std::shared_ptr<const codelet> load_cached(const format::digest& key, std::string& why_missed) {
  const disk_cache::lookup found = disk_cache::standard().load(key);
  std::vector<dependency> dependencies;
  std::string record;
  if (!found.value || !format::deserialize(*found.value, dependencies, record)) {
    why_missed = found.value ? "its cache entry has an unknown layout" : found.why_missed;
    return nullptr;
  }
  for (const dependency& file : dependencies) {
    if (state_of(file.path) != file.state) {
      why_missed = file.path + " has changed";
      return nullptr;
    }
  }
  return std::make_shared<codelet>(std::move(record));
}

source_result run_front_end(const source_job& job) {
  static auto* const compile = reinterpret_cast<decltype(&kiln_rtc_compile)>(
      load_from_module("kiln-rtc", "kiln_rtc_compile"));
  source_result result;
  compile(job, result);
  if (result.record.empty()) {
    fail(errc::build, "the codelet '", job.name, "' does not compile:\n", result.diagnostics);
  }
  return result;
}

void store(const format::digest& key, const source_result& result, const timespec& started) {
  std::vector<dependency> dependencies;
  for (const std::string& path : result.paths) {
    dependencies.push_back({path, state_of(path)});
    if (changed_since(path, started)) {
      return; // The compiler may have read what was there before.
    }
  }
  disk_cache::standard().store(key, format::serialize(dependencies, result.record));
}

} // namespace

std::shared_ptr<const codelet> compile_source(const source_job& job) {
  if (const std::size_t size = job.text.size() + job.definitions.size(); size > max_source_bytes) {
    fail(errc::build, "the codelet '", job.name, "' is too large: it has ", size,
         " bytes, and the limit is ", max_source_bytes);
  }
  const trace_span span("codelet", job.name);
  const stopwatch watch;
  const auto search_path = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::string(value != nullptr ? value : "");
  };
  const format::digest key = format::hash_values(
      "codelet", build_identity(), install_prefix(), job.text, job.name, job.definitions, job.flags,
      search_path("CPATH"), search_path("CPLUS_INCLUDE_PATH"));
  std::string why_missed;
  descriptor claim;
  std::shared_ptr<const codelet> cached = load_cached(key, why_missed);
  if (cached == nullptr) {
    claim = disk_cache::standard().claim(key);
    cached = load_cached(key, why_missed);
  }
  if (cached != nullptr) {
    ++statistics.disk_hits;
    log_line(concat("disk cache hit: codelet '", job.name, "'; load ",
                    format_milliseconds(watch.seconds())));
    return cached;
  }

  timespec started{};
  clock_gettime(CLOCK_REALTIME, &started);
  source_result result = run_front_end(job);
  store(key, result, started);
  ++statistics.codelets_compiled;
  statistics.jit_nanoseconds += monotonic_nanoseconds() - watch.start;
  log_line(concat("compiled: codelet '", job.name, "'; missed: ", why_missed, "; total ",
                  format_milliseconds(watch.seconds())));
  return std::make_shared<codelet>(std::move(result.record));
}

} // namespace kiln::program
