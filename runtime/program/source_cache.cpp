// Turns C++ text into a codelet, from the disk cache or through the front end.
#include "program/source_cache.hpp"

#include "base/cache/dependencies.hpp"
#include "base/cache/disk_cache.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"
#include "base/trace.hpp"
#include "program/modules.hpp"
#include "program/statistics.hpp"

namespace kiln::program {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{1} << 20;

std::shared_ptr<const codelet> load_cached(const format::digest& key, std::string& why_missed) {
  const cache::disk_cache::lookup found = cache::disk_cache::standard().load(key);
  std::vector<cache::dependency> dependencies;
  std::string record;
  if (!found.value || !format::deserialize(*found.value, dependencies, record)) {
    why_missed = found.value ? "its cache entry has an unknown layout" : found.why_missed;
    return nullptr;
  }
  if (const cache::dependency* file = cache::first_changed(dependencies)) {
    why_missed = file->path + " has changed";
    return nullptr;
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
    claim = cache::disk_cache::standard().claim(key);
    cached = load_cached(key, why_missed);
  }
  if (cached != nullptr) {
    ++statistics.disk_hits;
    log_line(concat("disk cache hit: codelet '", job.name, "'; load ",
                    format_milliseconds(watch.seconds())));
    return cached;
  }

  const cache::dependency_recorder recorder;
  source_result result = run_front_end(job);
  if (const auto dependencies = recorder.finish(result.paths)) {
    cache::disk_cache::standard().store(key, format::serialize(*dependencies, result.record));
  }
  ++statistics.codelets_compiled;
  statistics.jit_nanoseconds += monotonic_nanoseconds() - watch.start;
  log_line(concat("compiled: codelet '", job.name, "'; missed: ", why_missed, "; total ",
                  format_milliseconds(watch.seconds())));
  return std::make_shared<codelet>(std::move(result.record));
}

} // namespace kiln::program
